"""The `dareport` command. Each subcommand's module loads only when it is called."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from dareport.cli.arguments import parse
from dareport.locations import anchor_folders
from lib.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand. Progress and errors go to standard error, results to standard output."""
    options = parse(argv)
    for log in map(logging.getLogger, ("lib", "dareport")):
        log.setLevel(logging.INFO)
        log.handlers, log.propagate = [logging.StreamHandler()], False
    anchor_folders()
    # After each product, OpenBLAS's idle threads would spin on the cores that our own jobs need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # nbformat's validator would spend over a second on this optional grammar, and never use it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    atexit.register(gc.freeze)  # spares a last collection of every word, just before they all go
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals that lack a word's script
    module, function = options.action
    try:
        getattr(import_module(f"dareport.cli.{module}"), function)(options)
    except (InputError, OSError) as error:
        print(f"dareport: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("dareport: interrupted", file=sys.stderr, flush=True)
        os._exit(130)  # worker threads cannot be interrupted, and a normal exit would wait for them
    return 0
