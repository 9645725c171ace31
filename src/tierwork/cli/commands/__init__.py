"""One module for each command. It defines a function, or a `typer.Typer` of sub-commands, under its own name."""
