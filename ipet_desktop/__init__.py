"""iPet: the one place where a person's coding agents reach them."""

__version__ = "0.2.0"
