"""What a rerun does, and what a work dir remembers, on the toy recipe."""

import json
import shutil
import subprocess
import sys

import pytest


def make_corpus(folder, **numbers):
    folder.mkdir()
    for speaker, text in numbers.items():
        (folder / speaker).write_text(text)
    return folder


def test_a_rerun_does_only_what_depends_on_a_change(toy):
    assert toy.run("--speakers", "a") == {"toy_train": 1, "toy_score": 2}
    assert toy.run("--speakers", "a b") == {"toy_train": 1, "toy_score": 1}
    stamps = toy.stamps("data/**/*", "exp/model/**/*", "exp/score/**/*", "exp/results.tsv")
    assert toy.run() == {}
    assert stamps.items() <= toy.stamps("**/*").items()
    assert toy.run("--stage", "2") == {"toy_score": 3}
    assert toy.run("--speakers", "") == {"toy_train": 1, "toy_score": 1}
    assert toy.results() == toy.RESULTS

    toy.work = toy.work.rename(toy.work.with_name("moved"))
    with (toy.root / "steps/toy_sums.py").open("a") as source:
        source.write("# an edit that changes no model\n")
    assert "the code in steps/toy_sums.py changed" in toy.refuse("--stage", "2")
    assert toy.run() == {"toy_train": 3}


def test_no_result_survives_a_changed_option(toy):
    assert "stage 0 is missing or stale" in toy.refuse("--stage", "1")
    toy.run()
    (toy.root / "conf/train.conf").write_text("--scale=1")
    message = toy.refuse("--stage", "2")
    assert "--scale (options) changed from 10 to 1" in message
    assert "Rerun with --stage 1" in message
    toy.run("--stop-stage", "1")
    assert not (toy.work / "exp/results.tsv").exists()
    toy.run("--stage", "2")
    assert toy.results() == toy.RESULTS.replace("0\n", "\n")


def test_damage_is_found_and_users_files_stay(toy):
    toy.run()
    notes = [toy.work / name for name in ("exp/model/a/notes", "data/train/notes", "exp/notes")]
    for path in notes:
        path.write_text("mine")
    (toy.work / "exp/model/a/model").write_text("61")
    (toy.work / "exp/model/b/.job.json").write_text("{")
    assert "exp/model/a/model was changed" in toy.refuse("--stage", "2")
    (toy.work / "data/train/text").write_text("a-0 7\n")
    assert "data/train/text was changed" in toy.refuse("--stage", "2")
    assert toy.run()["toy_train"] == 2
    assert toy.results() == toy.RESULTS
    assert [path.read_text() for path in notes] == ["mine"] * 3


@pytest.mark.parametrize("name", ["data/train/text", "exp/model/a/model"])
def test_a_file_that_the_recipe_did_not_write_is_not_replaced(toy, name):
    (toy.work / name).parent.mkdir(parents=True)
    (toy.work / name).write_text("mine")
    assert "was not written by this recipe" in toy.refuse()
    assert (toy.work / name).read_text() == "mine"


def test_only_the_demo_gives_way_to_another_corpus(toy, tmp_path):
    toy.run("--speakers", "a demo")
    make_corpus(tmp_path / "corpus", a="1 2 3", b="7", c="8")
    toy.run("--corpus", "corpus", cwd=tmp_path)
    assert toy.results() == "a-0 60\na-1 60\na-2 60\nb-0 70\nc-0 80\n"
    assert "SYNTHETIC" not in toy.output
    assert not list(toy.work.rglob("*demo*"))
    expected = toy.results()

    other = make_corpus(tmp_path / "other", a="2", b="2", c="2")
    assert "another corpus" in toy.refuse("--corpus", other)
    assert "no speaker z" in toy.refuse("--speakers", "z")
    assert toy.run() == {}

    (tmp_path / "corpus").rename(tmp_path / "moved")
    assert "give its new path" in toy.refuse()
    assert toy.run("--corpus", tmp_path / "moved") == {}
    assert toy.results() == expected

    for name in ("data", "exp"):
        shutil.rmtree(toy.work / name)
    assert toy.run("--corpus", other)


def test_a_run_records_its_options_and_versions(toy):
    toy.run("--speakers", "b", "--stop_stage", "1")
    [record] = [json.loads(path.read_text()) for path in toy.work.glob("exp/runs/*")]
    assert record["options"] == {"speakers": "b"}
    assert record["conf"]["train"] == {"--scale": "10"}
    assert {"pytwin", "numpy", "numba"} < record["versions"].keys()
    assert record["commit"]

    state = toy.work / ".pytwin/published.json"
    state.write_text(state.read_text().replace('"format": 1', '"format": 99'))
    assert "has format 99" in toy.refuse()


def test_a_step_runs_alone_and_the_recipe_takes_over_its_work(toy):
    toy.run("--stop-stage", "0")
    step = [sys.executable, toy.root / "steps/toy_train.py", "data/train", "exp/model"]
    subprocess.run([*step, "--nj", "2"], cwd=toy.work, check=True)
    assert toy.run("--stage", "2") == {"toy_score": 4}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--speaker", "a"], "unrecognized arguments: --speaker"),
        (["--nj", "0"], "expected 1 or more"),
        (["--stage", "2", "--stop-stage", "1"], "before the first stage"),
        (["--snrs", "5 loud"], "expected a number, not 'loud'"),
        (["--noise-dir", "nowhere"], "nowhere: no such file or folder"),
        (["--download"], "needs --corpus"),
    ],
)
def test_a_bad_option_gets_one_line(toy, arguments, message):
    assert message in toy.refuse(*arguments)
    assert len(toy.output.splitlines()) == 1
