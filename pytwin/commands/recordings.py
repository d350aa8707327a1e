"""What `pytwin enhance` and `pytwin recognize` share."""

import argparse
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from pytwin.console import one_line
from pytwin.errors import InputError


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="FILE", help="video or audio, in any container")
    add("--model", required=True, type=Path, metavar="DIR", help="such as exp/model/s01")
    add("--audio", type=Path, metavar="FILE", help="a sound track to use instead of the input's")


def name_inputs(args: argparse.Namespace) -> dict[str, Path]:
    """The inputs by their names without the extension, which must tell them apart."""
    if args.audio and len(args.inputs) > 1:
        raise InputError("--audio goes with a single input")
    named: dict[str, Path] = {}
    for path in args.inputs:
        if named.setdefault(path.stem, path) != path:
            raise InputError(f"{named[path.stem]} and {path} have the same name; pass them apart")
    return named


def for_each(names: Sequence[str], process: Callable[[str], None]) -> None:
    """One bad input among several is reported, and does not stop the others."""
    logging.basicConfig(format="note: %(message)s")
    failures = 0
    for name in names:
        try:
            process(name)
        except InputError as error:
            if len(names) == 1:
                raise
            failures += 1
            print(f"error: {one_line(error)}", file=sys.stderr)
    if failures:
        raise InputError(f"{failures} of {len(names)} inputs failed")
