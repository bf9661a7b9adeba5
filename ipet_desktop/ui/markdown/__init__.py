"""An agent's Markdown, styled: with no HTML, no image, and no link that hides its address."""
