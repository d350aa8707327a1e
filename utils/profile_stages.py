#!/usr/bin/env python3
"""Add up the logs of a work dir's jobs: CPU time and peak memory for each step.

A worker's peak memory includes the jobs that it ran before, so it is an upper bound for a job.
Example: utils/profile_stages.py egs/grid
"""

import re
from collections import defaultdict
from pathlib import Path

from pytwin.console import Parser, one_line_errors
from pytwin.errors import InputError

_ACCOUNTING = re.compile(r"# (\w+).*# Accounting: .*cpu=([\d.]+) worker_peak_mb=(\d+)", re.DOTALL)


def main() -> None:
    parser = Parser(description=__doc__)
    parser.add_argument("work_dir", type=Path, nargs="?", default=Path())
    exp = parser.parse_args().work_dir / "exp"

    steps: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for log in sorted(exp.rglob("log/*.log"), key=lambda path: path.stat().st_mtime):
        if match := _ACCOUNTING.match(log.read_text(encoding="utf-8", errors="replace")):
            steps[match[1]].append((float(match[2]), int(match[3])))
    if not steps:
        raise InputError(f"{exp}: no logs of finished jobs")
    steps["total"] = [job for jobs in steps.values() for job in jobs]
    print("step\tjobs\tcpu_s\tlongest_job_s\tpeak_mb")
    for step, jobs in steps.items():
        seconds, peaks = zip(*jobs, strict=True)
        print(f"{step}\t{len(jobs)}\t{sum(seconds):.1f}\t{max(seconds):.1f}\t{max(peaks)}")


if __name__ == "__main__":
    with one_line_errors("profile_stages.py"):
        main()
