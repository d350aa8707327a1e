#!/usr/bin/env python3
"""Count every recogniser's word errors: exp/decode/SYSTEM/SET/{wer,errors}.

`wer` is what Kaldi's compute-wer prints. `errors` has each sentence's words, insertions, deletions
and substitutions. A sentence without a line in the hypotheses is an error, as it is for Kaldi.
Example: steps/score_recognition.py data/test_*
"""

from dataclasses import astuple
from pathlib import Path

from pytwin.errors import InputError
from pytwin.io.text import read_transcripts, write_lines, write_table
from pytwin.metrics.accuracy import wer_summary, word_errors
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.shard import Shard
from pytwin.recipe.step import Step
from pytwin.stages.scoring import ERRORS, hypothesis_tables


def score(out: Output, text: Path, hypotheses: dict[str, Path]) -> None:
    references = read_transcripts(text)
    for system, path in hypotheses.items():
        found = read_transcripts(path)
        if absent := sorted(references.keys() - found.keys()):
            raise InputError(f"{path}: no line for {absent[0]} ({len(absent)} are missing)")
        errors = {key: word_errors(words, found[key]) for key, words in references.items()}
        rows = {key: " ".join(map(str, astuple(counts))) for key, counts in errors.items()}
        write_table(out.dir / system / ERRORS, rows)
        write_lines(out.dir / system / "wer", wer_summary(list(errors.values())))


def main(step: Step, *data_dirs: Path) -> None:
    jobs = []
    for data_dir in data_dirs:
        tables = hypothesis_tables(data_dir)
        job = step.add(score, Shard(set=data_dir.name), text=data_dir / "text", hypotheses=tables)
        jobs.append((job, tables))
    step.run()
    for job, tables in jobs:
        for system, path in tables.items():
            for name in (ERRORS, "wer"):
                step.copy(job.output / system / name, path.parent / name)


if __name__ == "__main__":
    run_alone(main)
