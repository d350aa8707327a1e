#!/usr/bin/env python3
"""Write exp/results.tsv, exp/results_by_speaker.tsv, exp/RESULTS.md and exp/report.html.

conf/report.conf chooses the tables. A published.tsv in a conf folder adds a paper's figures.
Example: steps/make_report.py data/test_*
"""

import shutil
from pathlib import Path

from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.io.datadir import DataDir
from pytwin.io.text import read_table, write_lines
from pytwin.metrics.quality import QUALITY_METRICS
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.shard import Shard
from pytwin.recipe.step import Step
from pytwin.report.about import About
from pytwin.report.examples import Example, choose_examples
from pytwin.report.markdown import results_markdown
from pytwin.report.options import ReportOptions
from pytwin.report.published import PUBLISHED, Published
from pytwin.report.scores import ACCURACY, Scoreboard, ScoreFile
from pytwin.report.tables import Tables
from pytwin.report.tsv import write_results, write_results_by_speaker
from pytwin.stages.scoring import ERRORS, SCORE_DIR, enhanced_tables, hypothesis_tables
from pytwin.video.lips import LipOptions


def write_tables(
    out: Output,
    utt2spk: Path,
    files: list[ScoreFile],
    published: Path | None,
    about: About,
    options: ReportOptions,
) -> None:
    board = Scoreboard(read_table(utt2spk), files)
    write_results(out.dir / "results.tsv", board)
    write_results_by_speaker(out.dir / "results_by_speaker.tsv", board)
    tables = Tables(board, options, Published(published))
    write_lines(out.dir / "RESULTS.md", [results_markdown(about, tables)])


def write_page(
    out: Output,
    utt2spk: Path,
    files: list[ScoreFile],
    published: Path | None,
    about: About,
    options: ReportOptions,
    text: Path,
    hypotheses: dict[str, list[Path]],
    likelihoods: dict[str, Path],
    examples: list[Example],
    lips: LipOptions,
) -> None:
    from pytwin.report import page

    board = Scoreboard(read_table(utt2spk), files)
    html = page.render(
        about=about,
        tables=Tables(board, options, Published(published)),
        curves=page.snr_curves(board, options),
        examples=[page.show_example(each, board, about.framing, lips) for each in examples],
        confusions=page.frequent_confusions(text, hypotheses, options.confusions),
        training=page.training_curves(likelihoods),
    )
    write_lines(out.dir / "report.html", [html])


def score_files(data_dirs: tuple[Path, ...]) -> list[ScoreFile]:
    files = []
    for data_dir in data_dirs:
        name = data_dir.name
        for system in enhanced_tables(data_dir):
            folder = SCORE_DIR / system / name
            files += [ScoreFile(m, system, name, folder / m) for m in QUALITY_METRICS]
        for system, text in hypothesis_tables(data_dir).items():
            files.append(ScoreFile(ACCURACY, system, name, text.parent / ERRORS))
    return files


def skipped_utterances(data: Path) -> dict[str, str]:
    """Those that could not be imported or aligned, with the reasons."""
    paths = [*data.glob("skipped"), *sorted(Path("exp/ali").glob("*/unaligned"))]
    return {key: reason for path in paths for key, reason in read_table(path).items()}


def main(step: Step, *data_dirs: Path) -> None:
    if not data_dirs:
        raise InputError("name the test sets, as in: steps/make_report.py data/test_*")
    options = step.conf.load("report", ReportOptions)
    test = DataDir(data_dirs[0])
    published = [path for folder in step.conf.folders for path in folder.glob(PUBLISHED)]
    about = About.of(
        step.provenance,
        step.synthetic,
        step.conf.load("framing", Framing),
        test,
        skipped_utterances(test.path.parent),
    )
    shared = {
        "utt2spk": test.path / "utt2spk",
        "files": score_files(data_dirs),
        "published": published[-1] if published else None,
        "about": about,
        "options": options,
    }
    hypotheses: dict[str, list[Path]] = {}
    for data_dir in data_dirs:
        for system, text in hypothesis_tables(data_dir).items():
            hypotheses.setdefault(system, []).append(text)
    likelihoods = {s: Path("exp/model") / s / "likelihoods.txt" for s in test.speakers}
    page = step.add(
        write_page,
        Shard(),
        **shared,
        text=test.path / "text",
        hypotheses=hypotheses,
        likelihoods={speaker: path for speaker, path in likelihoods.items() if path.exists()},
        examples=choose_examples(data_dirs, options),
        lips=step.conf.load("lips", LipOptions),
    )
    tables = step.add(write_tables, Shard(), **shared)
    step.run()

    with step.writing(Path("exp")) as drafts:
        for path in [*tables.output.glob("[!.]*"), page.output / "report.html"]:
            shutil.copyfile(path, drafts / path.name)
        # Added here, so that a new commit alone does not make the jobs outdated.
        with (drafts / "RESULTS.md").open("a", encoding="utf-8") as results:
            version, commit = step.provenance["versions"]["pytwin"], step.provenance["commit"]
            results.write(f"\nMade by pytwin {version}, commit {commit}.\n")


if __name__ == "__main__":
    run_alone(main)
