#!/usr/bin/env python3
"""Check that a data dir follows Kaldi's conventions and that its files agree. Changes nothing.

Files that an scp names are looked for from the current directory. No command in wav.scp is run.
Example: utils/validate_data_dir.py --lang data/lang data/train
"""

import sys
from pathlib import Path

from pytwin.console import Parser, one_line_errors
from pytwin.io.datadir import DataDir
from pytwin.io.lang import read_language
from pytwin.io.validation import absent_files, validate_data_dir, validate_for_kaldi, validate_words


def main() -> None:
    parser = Parser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--no-feats", action="store_true", help="as in Kaldi; always so here")
    parser.add_argument("--no-text", action="store_true", help="text need not exist")
    parser.add_argument("--no-wav", action="store_true", help="wav.scp need not exist")
    parser.add_argument("--lang", type=Path, metavar="DIR", help="check it too, and the words")
    arguments = parser.parse_args()

    data = DataDir(arguments.data_dir)
    validate_data_dir(data, need_text=not arguments.no_text, need_wav=not arguments.no_wav)
    validate_for_kaldi(data)
    if arguments.lang:
        validate_words(data, read_language(arguments.lang).lexicon)
    if absent := absent_files(data):
        print(f"warning: {absent[0]} does not exist ({len(absent)} such files)", file=sys.stderr)
    print(f"{data.path} is valid: {len(data.utterances)} utterances")


if __name__ == "__main__":
    with one_line_errors("validate_data_dir.py"):
        main()
