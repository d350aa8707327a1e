import csv
import os
import subprocess
import sys

import pytest


def read_tsv(path):
    rows = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
    return {next(iter(row.values())): row for row in rows}


@pytest.mark.slow
def test_every_case_runs_or_is_skipped(repo, tmp_path):
    command = [sys.executable, repo / "utils/benchmark.py", "--conf-dir", repo / "tests/tiny_conf"]
    command += ["--sentences", "2", "--repeats", "1", "--nj", "1", "--out", tmp_path / "speed.tsv"]
    subprocess.run(command, env=os.environ | {"PYTWIN_ENV": sys.prefix}, check=True)

    times, checks = read_tsv(tmp_path / "speed.tsv"), read_tsv(tmp_path / "speed.checks.tsv")
    assert len(times) == 11
    assert list(times["lips"]) == ["case", "peer", "ours_s", "peer_s", "ratio"]
    assert float(times["lips"]["ratio"]) > 0
    for case, row in times.items():
        assert (row["ratio"] == "skipped") == checks[case]["check"].startswith("skipped: ")
    quality = read_tsv(tmp_path / "speed.quality.tsv")
    assert {"noisy", "logmmse", "twin"} <= set(quality)
    assert quality["twin"]["delay_samples"] == "0"
    assert "compiling its kernels, once" in read_tsv(tmp_path / "speed.startup.tsv")
