"""Show what is in an scp, an ark, a matrix file, a data dir or a model.

Without KEY, lists the keys with their shapes and statistics. With KEY, prints that entry's values;
in a model, KEY is a word or the name of an array. --plot draws the entry, by default the first.
"""

import argparse
from pathlib import Path

from pytwin.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH")
    parser.add_argument("key", nargs="?", metavar="KEY")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="also .pdf or .svg")


def run(arguments: argparse.Namespace) -> None:
    from pytwin.inspection.subjects import open_subject

    plot, key = arguments.plot, arguments.key
    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{plot}: --plot takes a .png, .pdf or .svg file")
    subject = open_subject(arguments.path)
    if key is not None:
        key = subject.find(key)
    if plot:
        from pytwin.inspection.drawing import save_plot

        key = key or subject.first_key()
        save_plot(plot, key, subject.panels(key))
        print(f"{plot}: {key}")
    else:
        for line in subject.overview() if key is None else subject.details(key):
            print(line)
