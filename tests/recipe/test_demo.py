"""The whole recipe on the tiny demo: its outputs, and that nothing changes its results."""

import csv
import os
import random
import re
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import soundfile

from pytwin.io.archive import parse_location
from pytwin.io.datadir import DataDir
from pytwin.io.text import read_table
from pytwin.io.validation import validate_data_dir

TEST_SETS = ("test_clean", "test_white_5db")


def rows(recipe):
    return list(csv.DictReader(recipe.results().splitlines(), delimiter="\t"))


def test_the_outputs_are_where_users_expect_them(demo):
    assert "SYNTHETIC" in demo.output
    for name in ("train", "dev", *TEST_SETS):
        data = DataDir(demo.work / "data" / name, demo.work)
        validate_data_dir(data)
        streams = [data.archive(f"{stream}.scp") for stream in ("feats", "syn", "lips")]
        assert all(len({len(stream[key]) for stream in streams}) == 1 for key in data.utterances)
    expected = ["ali/train/ali.scp", "results_by_speaker.tsv", "RESULTS.md", "report.html"]
    expected += ["lda/s01/audio.mat", "lda/s02/video.mat", "model/s01/states.txt"]
    for name in TEST_SETS:
        expected += [f"enhance/twin/{name}/{table}.scp" for table in ("wav", "mean", "var")]
        for system in ("audio", "video", "av"):
            expected += [f"decode/{system}/{name}/{file}" for file in ("text", "ctm", "wer")]
    assert [name for name in expected if not (demo.work / "exp" / name).is_file()] == []
    scores = {(row["system"], row["metric"], row["noise"]): row for row in rows(demo)}
    assert list(scores["audio", "accuracy", "clean"]) == (
        ["system", "noise", "snr", "metric", "value", "count"]
    )
    assert float(scores["audio", "accuracy", "clean"]["value"]) > 80
    twin, noisy = (float(scores[s, "segsnr", "white"]["value"]) for s in ("twin", "noisy"))
    assert twin > noisy + 1


def test_every_scp_names_plain_files_relative_to_the_work_dir(demo):
    for scp in demo.work.rglob("*.scp"):
        for location in read_table(scp).values():
            name = parse_location(location)[0]
            assert not name.startswith("/"), scp
            assert (demo.work / name).is_file(), scp


def test_enhanced_audio_is_as_long_as_its_input(demo):
    noisy = read_table(demo.work / "data/test_white_5db/wav.scp")
    for system in ("twin", "logmmse"):
        enhanced = read_table(demo.work / f"exp/enhance/{system}/test_white_5db/wav.scp")
        assert enhanced.keys() == noisy.keys()
        for key, path in enhanced.items():
            signal_ = soundfile.read(demo.work / path)[0]
            assert len(signal_) == soundfile.info(demo.work / noisy[key]).frames
            assert np.isfinite(signal_).all()


def test_each_job_has_a_log_in_kaldis_form(demo):
    logs = [path.read_text() for path in demo.work.glob("exp/**/log/*.log")]
    assert len(logs) == len(list(demo.work.rglob(".job.json")))
    assert all(re.search(r"# Accounting: time=.*\n# Ended \(code 0\)", log) for log in logs)


def test_a_moved_experiment_gains_a_condition_and_redoes_nothing_else(demo, new_recipe):
    recipe = new_recipe(copy_of=demo)
    assert recipe.run() == {}
    kept = ("data/t*_[c5]*/**/*", "exp/model/**/*", "exp/*/*/test_[cw]*[n5]*/**/*")
    stamps = recipe.stamps(*kept)
    recipe.run("--snrs", "5 -2.5")
    assert recipe.stages_redone() == "125678"
    assert stamps.items() <= recipe.stamps(*kept).items()
    assert set(demo.results().splitlines()) < set(recipe.results().splitlines())

    assert recipe.run("--snrs", "5").keys() == {"make_report"}
    assert recipe.results() == demo.results()
    assert not list(recipe.work.glob("exp/decode/*/test_white_-2.5db/wer"))


@pytest.mark.slow
def test_adding_a_speaker_leaves_the_other_alone(new_recipe, tiny_conf):
    recipe = new_recipe()
    recipe.run("--conf-dir", tiny_conf(mixing="--noises=babble"), "--speakers", "s02")
    stamps = recipe.stamps("**/*s02*/**/*")
    recipe.run("--speakers", "s01 s02")
    assert len(stamps) > 50
    assert stamps == recipe.stamps("**/*s02*/**/*")


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["local", "dask"])
def test_two_workers_and_other_shards_give_the_same_results(demo, new_recipe, tiny_conf, backend):
    recipe = new_recipe()
    conf = tiny_conf(jobs="--shard-size=1") if backend == "local" else tiny_conf()
    recipe.run("--conf-dir", conf, "--nj", "2", "--backend", backend)
    assert recipe.results() == demo.results()


@pytest.mark.slow
def test_slurm_gives_the_same_results_with_a_worker_cancelled(demo, new_recipe, tiny_conf, slurm):
    recipe = new_recipe()
    process = recipe.start("--conf-dir", tiny_conf(), "--nj", "2", "--backend", "slurm")

    def training_worker():
        for log in recipe.work.glob("exp/jobs/train_[ap]*/log/*"):
            if (start := re.search(r"pid (\d+)", text := log.read_text())) and "Ended" not in text:
                return start[1]
        return None

    pid = recipe.wait_until(training_worker, 300)
    job = psutil.Process(int(pid)).environ()["SLURM_JOB_ID"]
    subprocess.run(["scancel", job], check=True)
    recipe.finish(process)
    assert recipe.results() == demo.results()


@pytest.mark.parametrize("kills", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_sigkill_at_any_moment_changes_no_result(demo, new_recipe, tiny_conf, kills):
    """Each kill comes a seeded delay after a stage's banner, with or without the workers."""
    rng, recipe, conf = random.Random(kills), new_recipe(), tiny_conf()
    stages = sorted([*range(9), *range(9), 0, 4][:: 20 // kills][:kills])
    for stage in stages:
        process = recipe.start("--conf-dir", conf, "--nj", rng.choice("12"))
        assert any(f"Stage {stage}:" in line for line in process.stdout)
        time.sleep(rng.uniform(0, 1.5 if stage in (0, 4) else 0.15))
        rng.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        process.wait()
    recipe.run("--conf-dir", conf)
    assert recipe.results() == demo.results()


def test_help_loads_neither_numba_nor_opencv(repo):
    steps = [path for path in repo.glob("[sl][to]*/*.py") if os.access(path, os.X_OK)]
    check = """
import runpy, sys
for path in sys.argv[1:]:
    sys.argv = [path, "--help"]
    sys.path.insert(0, path.rpartition("/")[0])
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as end:
        assert end.code == 0, path
    sys.path.pop(0)
    assert not {"numba", "cv2"} & sys.modules.keys(), path
"""
    scripts = [*steps, repo / "pytwin/__main__.py", *repo.glob("utils/*.py")]
    output = subprocess.check_output([sys.executable, "-c", check, *scripts], text=True)
    assert output.count("usage:") == len(scripts) > 20
