#!/usr/bin/env python3
"""Time each step beside its peer, on the same input and on one thread.

Trains one speaker as far as the chosen cases need. Beside FILE.tsv go FILE.checks.tsv (whether both
sides did the same work), FILE.quality.tsv and FILE.startup.tsv. Kaldi's programs are looked for on
PATH, and the other peers come with pytwin's bench extra; a case whose peer is missing is skipped.
Example: utils/benchmark.py --corpus GRID_DIR --noise-dir NOISE_DIR --out speed.tsv
"""

import argparse
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from pytwin.console import Parser, one_line_errors
from pytwin.io.text import write_lines
from pytwin.memory import reuse_freed_memory
from pytwin.recipe.conf import flag
from pytwin.recipe.threads import limit_threads

PEERS = {
    "mfcc": "kaldi",
    "train_kaldi": "kaldi",
    "train_hmmlearn": "hmmlearn",
    "decode_clean": "kaldi",
    "decode_noisy": "kaldi",
    "decode_coupled": "kaldi",
    "decode_sd": "kaldi",
    "logmmse": "logmmse",
    "enhance": "rnnoise",
    "enhance_file": "deepfilternet3",
    "lips": "pyav",
}
CASES = [*PEERS, "quality", "startup"]
PATH_OPTIONS = ("corpus", "noise_dir", "test_list", "conf_dir")


def parse_arguments() -> argparse.Namespace:
    parser = Parser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE.tsv")
    for name in PATH_OPTIONS:
        add(flag(name), type=Path, metavar="PATH", help="as for run.sh")
    add("--nj", metavar="N", help="workers for the training before the timing")
    add("--speaker", default="s01", help="(default: %(default)s)")
    add("--cases", nargs="+", choices=CASES, default=CASES, metavar="CASE", help=" ".join(CASES))
    add("--sentences", type=int, default=24, metavar="N", help="in noise (default: %(default)s)")
    add("--repeats", type=int, default=3, metavar="N", help="(default: %(default)s)")
    add("--work-dir", type=Path, metavar="DIR", help="keep the training here, to use it again")
    add("--trained", type=Path, metavar="DIR", help="a work dir with the default system's model")
    arguments: argparse.Namespace = parser.parse_args()
    if min(arguments.sentences, arguments.repeats) < 1:
        parser.error("--sentences and --repeats must be 1 or more")
    return arguments


def report(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = ["\t".join(map(str, row)) for row in (header, *rows)]
    write_lines(path, lines)
    print(f"\n{path}:", *lines, sep="\n")


def benchmark(arguments: argparse.Namespace, work_dir: Path) -> None:
    from pytwin.benchmark.enhancement import QUALITY_COLUMNS, EnhancementCases
    from pytwin.benchmark.material import Material
    from pytwin.benchmark.recognition import RecognitionCases
    from pytwin.benchmark.startup import startup_seconds
    from pytwin.benchmark.timing import MissingPeerError, run_race

    limit_threads()
    reuse_freed_memory()  # as the recipe's workers do
    options = {name: getattr(arguments, name) for name in (*PATH_OPTIONS, "nj")}
    material = Material(
        work_dir.resolve(),
        {name: str(value) for name, value in options.items() if value},
        arguments.speaker,
        arguments.sentences,
        arguments.trained and arguments.trained.resolve(),
    )
    recognition, enhancement = RecognitionCases(material), EnhancementCases(material)
    times, checks, startup = [], [], {}
    for case in (case for case in PEERS if case in arguments.cases):
        try:
            race = getattr(recognition if hasattr(recognition, case) else enhancement, case)()
        except MissingPeerError as reason:
            times.append((case, PEERS[case], "skipped", "skipped", "skipped"))
            checks.append((case, f"skipped: {reason}"))
        else:
            ours, peer, peer_startup = run_race(race, arguments.repeats)
            times.append((case, PEERS[case], f"{ours:.4f}", f"{peer:.4f}", f"{peer / ours:.2f}"))
            checks.append((case, race.check()))
            if race.peer_startup:
                startup[f"{PEERS[case]} in {case}, not counted in peer_s"] = peer_startup
        print(*times[-1], checks[-1][1], sep="\t", flush=True)

    out = arguments.out
    report(out, ("case", "peer", "ours_s", "peer_s", "ratio"), times)
    report(out.with_suffix(".checks.tsv"), ("case", "check"), checks)
    if "quality" in arguments.cases:
        report(out.with_suffix(".quality.tsv"), QUALITY_COLUMNS, enhancement.quality())
    if "startup" in arguments.cases:
        rows = (startup_seconds(material) | startup).items()
        report(
            out.with_suffix(".startup.tsv"), ("what", "cpu_s"), ((k, f"{v:.3f}") for k, v in rows)
        )


if __name__ == "__main__":
    with one_line_errors("benchmark.py"), tempfile.TemporaryDirectory() as temporary:
        parsed = parse_arguments()
        benchmark(parsed, parsed.work_dir or Path(temporary))
