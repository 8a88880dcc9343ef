"""The process: how it starts, and how every way of ending becomes an exit code."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from hostlint.engine.lean import use_lean_nodes

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit code.

    Without `arguments` it runs the process's own, in which click expands wildcards on Windows.
    """
    import click

    from hostlint.cli.commands import commands
    from hostlint.cli.terminal import show_error
    from hostlint.errors import HostlintError

    try:
        return int(commands.main(arguments, "hostlint", standalone_mode=False) or 0)
    except SystemExit as exit:
        return int(exit.code or 0)
    except click.Abort:
        return _INTERRUPTED
    except click.ClickException as error:
        error.show()
    except (HostlintError, OSError) as error:
        show_error(str(error))
    except Exception as error:  # noqa: BLE001 - the last resort: one message, and never a false "clean"
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename}:{frame.lineno}"
        show_error(f"internal error, a bug in hostlint: {place}: {type(error).__name__}: {error}")
    return 2


def run() -> None:
    """The entry point. It leaves without the interpreter's clean-up, which would free every tree."""
    try:
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # the parent closed it
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        use_lean_nodes(sys.argv)
        code = main()
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
    except KeyboardInterrupt:
        code = _INTERRUPTED
    except Exception:  # noqa: BLE001 - not even the error could be written
        code = 2
    os._exit(code)
