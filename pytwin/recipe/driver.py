"""Twin-HMM audio-visual speech enhancement and recognition, stage by stage.

With no --corpus or --data, a new work dir gets a small synthetic demo. The work dir remembers
its data options, and a plain rerun does only what is missing or outdated. An empty value, as
in --speakers "", restores an option's default.
"""

import argparse
import shlex
import sys
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pytwin.console import Parser, one_line_errors
from pytwin.errors import InputError
from pytwin.recipe import experiment as experiments
from pytwin.recipe.conf import flag, parse_value
from pytwin.recipe.pool import Pool
from pytwin.recipe.provenance import describe_run, record_run
from pytwin.recipe.script import Script, add_worker_options
from pytwin.recipe.step import Mode, Outdated, Run, Step
from pytwin.recipe.table import Line, Stage, parse_table
from pytwin.recipe.threads import limit_threads
from pytwin.recipe.workdir import WorkDir
from pytwin.sources import source_digests

_DATA_OPTIONS = {
    "corpus": ("DIR", "a GRID tree"),
    "data": ("DIR", "your own corpus, as a Kaldi data dir with video.scp"),
    "lang": ("DIR", "the lexicon and grammar for --data"),
    "noise_dir": ("DIR", "one noise in each audio file (default: generated noises)"),
    "snrs": ('"15 10 5 0"', "in dB (default: from conf/mixing.conf)"),
    "speakers": ('"s01 s04"', "(default: all)"),
    "test_list": ("FILE", "test utterance ids (default: a seeded tenth of each speaker's)"),
    "conf_dir": ("DIR", "conf files whose settings win over the recipe's"),
    "recipe": ("DIR", "a folder of egs/; its run.sh sets this"),
}
_DEMO_NOTICE = """\
This is the SYNTHETIC demo: it shows the recipe at work, and its figures say nothing about
real speech. To run on GRID:  egs/grid/run.sh --corpus DIR  (add --download to fetch it)"""


@dataclass(frozen=True)
class SystemOptions:
    system: Literal["adaptive", "paper"]


def main(root: Path, table: str, argv: list[str]) -> None:
    """Run the stages of `table`, whose scripts and conf/ are under `root`."""
    with one_line_errors("run.sh"):
        arguments = _parse_arguments(table, argv)
        limit_threads()
        typed = _typed_options(arguments)
        with WorkDir(arguments.work_dir or typed.get("recipe") or root) as work:
            _run(root, table, arguments, typed, work, ["run.sh", *argv])


def _run(
    root: Path,
    table: str,
    arguments: argparse.Namespace,
    typed: dict[str, Any],
    work: WorkDir,
    command: list[str],
) -> None:
    held = experiments.recall(work, root)
    experiment = experiments.continue_with(held, typed, work)
    demo = experiment.source == "demo"
    if arguments.download and not experiment.corpus:
        raise InputError("--download needs --corpus DIR, the folder to download into")
    experiments.check_paths(
        replace(experiment, corpus=None) if arguments.download else experiment, typed
    )
    conf = experiment.conf(root)
    tags: set[str] = {experiment.source, conf.load("system", SystemOptions).system}
    stages = [stage for stage in parse_table(table, tags) if stage.number <= arguments.stop_stage]
    for path in (root / line.script for stage in stages for line in stage.lines):
        if path.is_file():  # before anything is imported, in case it is edited during the run
            source_digests(path)
    provenance = describe_run(command, experiment.options(), conf)
    _announce(experiment, work)

    @cache
    def adopt() -> None:
        """Once options lead to work they are the experiment's; a refused run leaves no trace."""
        if held and held.source == "demo" and not demo:
            work.withdraw_all(spared=experiments.DEMO_CORPUS)  # the new corpus may point to it
        experiments.remember(experiment, work, root)
        record_run(provenance)

    options = {"corpus": experiments.DEMO_CORPUS} | experiment.options()
    with Pool(arguments.backend, arguments.nj, conf, work.scratch) as pool:
        run = Run(work, pool, conf, provenance, demo, experiment.origin or work.path)
        if arguments.download:
            for line in parse_table(table, {"download"})[0].lines:
                if line.tags:
                    _run_line(root, line, options, run, None, "update")
        run = replace(run, before_jobs=adopt)
        for stage in stages:
            _run_stage(root, stage, options, run, arguments.stage)
    adopt()
    if Path("exp/RESULTS.md") in work.current:
        print(f"Results: {work.path}/exp/{{RESULTS.md,results.tsv,report.html}}")
    if demo:
        print(_DEMO_NOTICE)


def _run_stage(
    root: Path, stage: Stage, options: dict[str, Any], run: Run, first: int | None
) -> None:
    mode: Mode = "update" if first is None else "verify" if stage.number < first else "redo"
    note = " (checking only)" if mode == "verify" else ""
    print(f"{time.strftime('%H:%M:%S')} Stage {stage.number}: {stage.title}{note}", flush=True)
    try:
        for line in stage.lines:
            _run_line(root, line, options, run, stage.number, mode)
    except Outdated as reason:
        raise InputError(
            f"stage {stage.number} is missing or stale: {reason}. Rerun with "
            f"--stage {stage.number}, or without --stage to redo only what is outdated"
        ) from None
    run.work.withdraw_leftovers(stage.number)


def _run_line(
    root: Path, line: Line, options: dict[str, Any], run: Run, stage: int | None, mode: Mode
) -> None:
    script = Script(root / line.script)
    words = line.arguments(options, (path.parent for path in run.work.current))
    script.call(Step(script.name, run, stage, mode), script.parser.parse_args(words))


def _parse_arguments(table: str, argv: list[str]) -> argparse.Namespace:
    stages = parse_table(table, set())
    numbers = [stage.number for stage in stages]
    listing = "".join(f"\n  {stage.number}  {stage.title}" for stage in stages)
    parser = Parser(prog="run.sh", description=__doc__, epilog=f"stages:{listing}")
    add = parser.add_argument
    add("--stage", type=int, choices=numbers, metavar="N", help="redo stage N and all later ones")
    add("--stop-stage", type=int, default=numbers[-1], metavar="N", help="end after stage N")
    add_worker_options(parser)
    add("--work-dir", type=Path, metavar="DIR", help="(default: the recipe's folder)")
    add("--download", action="store_true", help="first fetch GRID's --speakers into --corpus")
    remembered = parser.add_argument_group("data options, which the work dir remembers")
    for name, (metavar, meaning) in _DATA_OPTIONS.items():
        remembered.add_argument(flag(name), metavar=metavar, help=meaning)
    arguments: argparse.Namespace = parser.parse_args(argv)
    if arguments.stop_stage < (arguments.stage or 0):
        parser.error(f"--stop-stage {arguments.stop_stage} is before the first stage to run")
    try:
        parse_value(arguments.snrs or "", tuple[float, ...])
    except ValueError as error:
        parser.error(f"--snrs: {error}")
    return arguments


def _typed_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The data options on the command line, with paths from where it was typed."""
    typed: dict[str, Any] = {}
    for name, (metavar, _) in _DATA_OPTIONS.items():
        if (text := getattr(arguments, name)) is not None:
            is_path = metavar in ("DIR", "FILE")
            typed[name] = (Path(text).resolve() if is_path else text) if text.strip() else None
    if typed.get("data"):
        typed["origin"] = Path.cwd()
    return typed


def _announce(experiment: experiments.Experiment, work: WorkDir) -> None:
    shown = {name: value for name, value in experiment.options().items() if name in _DATA_OPTIONS}
    words = [word for name, value in shown.items() for word in (flag(name), str(value))]
    print(f"Experiment in {work.path}: {shlex.join(words) or 'default options'}")
    if experiment.source == "demo":
        print(_DEMO_NOTICE)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:])
