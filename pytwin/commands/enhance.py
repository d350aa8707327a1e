"""Remove the noise from recordings of a speaker.

pytwin enhance --model exp/model/s01 noisy.mp4 -o clean.wav
pytwin enhance --model exp/model/s01 noisy.mp4 -o clean.mp4     keeps the picture as it is
pytwin enhance --model exp/model/s01 *.mp4 -o clean/
"""

import argparse
from pathlib import Path

from pytwin.commands.recordings import add_input_arguments, for_each, name_inputs
from pytwin.errors import InputError

FORMATS = ("wav", "flac", "m4a", "mp4", "mov", "mkv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="PATH", help="a file, or a folder for any number")
    add("--format", choices=FORMATS, type=str.lower, help="of a folder's files (default: wav)")
    add("--overwrite", action="store_true", help="replace output files that exist")


def run(args: argparse.Namespace) -> None:
    from pytwin.api import Speaker
    from pytwin.io.media_output import check_target

    sources = name_inputs(args)
    targets = _targets(list(sources), args)
    for target in targets.values():
        check_target(target, args.inputs, args.overwrite)
    speaker = Speaker(args.model)

    def enhance(name: str) -> None:
        speaker.enhance_file(
            sources[name], targets[name], audio=args.audio, overwrite=args.overwrite
        )

    for_each(list(sources), enhance)


def _targets(names: list[str], args: argparse.Namespace) -> dict[str, Path]:
    output = Path(args.output)
    if output.is_dir() or args.output.endswith("/"):
        is_folder = True
    elif len(names) > 1 and (output.exists() or output.suffix.lower()[1:] in FORMATS):
        raise InputError(f"-o {output}: several inputs need a folder")
    else:
        is_folder = len(names) > 1
    if is_folder:
        return {name: output / f"{name}.{args.format or 'wav'}" for name in names}
    if args.format and output.suffix.lower() != f".{args.format}":
        raise InputError(f"--format {args.format} contradicts -o {output}; end a folder with /")
    return {names[0]: output}
