"""Print the words in recordings of a speaker.

With several inputs, each line starts with the file's name, as in Kaldi's `text`.
"""

import argparse

from pytwin.commands.recordings import add_input_arguments, for_each, name_inputs
from pytwin.io.text import ctm_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--ctm", action="store_true", help="print NAME 1 START DURATION WORD lines")


def run(args: argparse.Namespace) -> None:
    from pytwin.api import Speaker

    sources = name_inputs(args)
    speaker = Speaker(args.model)

    def recognize(name: str) -> None:
        words = speaker.recognize_file(sources[name], audio=args.audio)
        key = "_".join(name.split())
        if args.ctm:
            for line in ctm_lines(key, words):
                print(line)
        else:
            print(*([key] if len(sources) > 1 else []), *(timed.word for timed in words))

    for_each(list(sources), recognize)
