"""The `tierwork` command. Each sub-command parses its arguments, calls the public API and prints."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

import tierwork
from tierwork.base.errors import TierworkError
from tierwork.cli import commands
from tierwork.cli.help import CommandsByJob, SectionedCommand
from tierwork.cli.terminal import complain

_INTERRUPTED = 130


def application(wanted: str = "") -> typer.Typer:
    """Build the command with only the sub-command `wanted`, for a quick start, or with all if there is no such one."""
    app = typer.Typer(
        cls=CommandsByJob,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    wanted = wanted.replace("-", "_")
    for name in [wanted] if wanted in names else names:
        command = getattr(import_module(f"{commands.__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(cls=SectionedCommand, no_args_is_help=name not in ("demo", "layouts"))(command)
    return app


def _print_version(asked: bool) -> None:
    """Print the version and exit, if `--version` was given."""
    if asked:
        print(f"tierwork {tierwork.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Open a speech corpus as it lies on your disk, and check, search, align, measure or convert it.

    Exit status: 0 done; 1 done, with errors found or items that failed; 2 could not do the job.

    \b
    Example:
      tierwork demo
    """


def main() -> None:
    """Run the command, and turn any exception into a message and the exit status 2."""
    gc.set_threshold(100_000)  # A corpus is many small objects without cycles, which are not worth scanning often.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", encoding=None if stream.isatty() else "utf-8")
    try:
        application(*sys.argv[1:2])(prog_name="tierwork")
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            complain("interrupted. No file is half-written; run the command again to finish.")
        raise
    except TierworkError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename or 'input or output'}: {error.strerror}")
    except MemoryError:
        complain("out of memory")
    except Exception as error:
        if os.environ.get("TIERWORK_DEBUG"):
            raise
        complain(f"{error!r}. This is a fault in tierwork; set TIERWORK_DEBUG=1 to see where, and please report it.")
    sys.exit(2)
