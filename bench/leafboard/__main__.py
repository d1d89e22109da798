"""`python -m leafboard` is the `leafboard` command."""

from leafboard.cli import app

app(prog_name="leafboard")
