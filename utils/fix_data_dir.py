#!/usr/bin/env python3
"""Sort a data dir's files, drop the utterances that any of them lacks, and rebuild spk2utt.

Each file that changes is first copied to DATA_DIR/.backup.
Example: utils/fix_data_dir.py my_corpus/data
"""

from pathlib import Path

from pytwin.console import Parser, one_line_errors
from pytwin.io.datadir import DataDir
from pytwin.io.subset import fix_data_dir
from pytwin.io.validation import validate_data_dir, validate_for_kaldi


def main() -> None:
    parser = Parser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    path = parser.parse_args().data_dir

    kept, found = fix_data_dir(DataDir(path))
    print(f"{path}: kept {kept} utterances out of {found}")
    validate_data_dir(DataDir(path), need_text=False, need_wav=False)
    validate_for_kaldi(DataDir(path))


if __name__ == "__main__":
    with one_line_errors("fix_data_dir.py"):
        main()
