"""What connecting a host changes, declared as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Machine:
    """What a plan may depend on."""

    home: Path
    environ: Mapping[str, str]
    ipet: tuple[str, ...]  # the command that runs `ipet`, by its full path
    hook: str  # the full path of `ipet-hook`
    ipet_environ: Mapping[str, str]  # IPET_HOME and the like, if set; some hosts drop them
    socket: str  # where a plugin finds the app unless IPET_SOCKET or IPET_HOME says otherwise
    harmless_tools: tuple[str, ...]  # the only ones to pre-approve
    skill: str  # SKILL.md
    login: str = ""  # the file by which a plugin tells that there is a gateway to turn to

    def folder(self, variable: str, default: str) -> Path:
        """The folder that an environment variable names, or else one under the home folder."""
        named = self.environ.get(variable, "").strip()
        return Path(named).expanduser() if named else self.home / default


@dataclass(frozen=True)
class SetValue:
    """A key of a JSON or TOML file has this value, unless the user has given it another."""

    file: Path
    keys: Keys
    value: object


@dataclass(frozen=True)
class AddToList:
    """A list in a JSON, TOML or YAML file has this entry, after the entries of others."""

    file: Path
    keys: Keys  # empty when the whole file is the list
    entry: object


@dataclass(frozen=True)
class WriteFile:
    """A file that is wholly iPet's: a plugin, or SKILL.md."""

    file: Path
    text: str


Change = SetValue | AddToList | WriteFile


@dataclass(frozen=True)
class Plan:
    folder: Path  # the host's settings; that it exists is a sign that the host is in use
    changes: tuple[Change, ...]
    steps_left: tuple[str, ...] = ()  # for the user, translated
    # Once it is fitted to the host that is installed:
    withheld: tuple[Change, ...] = ()  # what that version does not know, or not all of
    version: str = ""  # empty if it cannot be told
    program: Path | None = None
