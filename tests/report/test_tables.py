import csv
import math

import pytest

from pytwin.dsp.stft import Framing
from pytwin.io.text import write_table
from pytwin.report import page
from pytwin.report.about import About
from pytwin.report.markdown import results_markdown
from pytwin.report.options import ReportOptions
from pytwin.report.published import Published
from pytwin.report.scores import Condition, Scoreboard, ScoreFile
from pytwin.report.tables import Cell, Tables
from pytwin.report.tsv import write_results, write_results_by_speaker

UTT2SPK = {"=a-1": "=a", "=a-2": "=a", "b-1": "b"}
# Each sentence's PESQ, or its words, insertions, deletions and substitutions.
SCORES = {
    ("pesq", "twin", "test_clean"): [4.5, 4.5, 4.5],
    ("pesq", "twin", "test_white_5db"): [2, math.nan, 3],
    ("pesq", "twin", "test_white_0db"): [1, 2, 3],
    ("accuracy", "av", "test_white_5db"): ["100 1 2 3", "50 0 0 4", "50 0 0 10"],
    ("accuracy", "twin_av_ml", "test_white_5db"): ["100 0 0 6", "50 0 0 4", "50 0 0 8"],
    ("accuracy", "twin_av_sd", "test_white_5db"): ["100 0 0 2", "50 0 0 0", "50 0 0 2"],
}


def scoreboard(folder, scores=SCORES):
    files = [ScoreFile(*key, folder / str(n)) for n, key in enumerate(scores)]
    for file, values in zip(files, scores.values(), strict=True):
        write_table(file.path, dict(zip(UTT2SPK, values, strict=True)))
    return Scoreboard(UTT2SPK, files)


def tables(board, layout, published=None):
    return Tables(board, ReportOptions(layout, 0.95, 200, 0.05, 1, 5, 3), Published(published))


def test_tsv_leaves_missing_scores_out_and_counts_the_rest(tmp_path):
    board = scoreboard(tmp_path)
    write_results(tmp_path / "all", board)
    write_results_by_speaker(tmp_path / "each", board)
    whole, each = (
        list(csv.reader((tmp_path / name).read_text().splitlines(), delimiter="\t"))
        for name in ("all", "each")
    )
    assert whole[:5] == [
        ["system", "noise", "snr", "metric", "value", "count"],
        ["twin", "white", "5", "pesq", "2.5000", "2"],
        ["twin", "white", "0", "pesq", "2.0000", "3"],
        ["twin", "clean", "inf", "pesq", "4.5000", "3"],
        ["av", "white", "5", "accuracy", "90.0000", "3"],
    ]
    assert ["'=a", "twin", "white", "5", "pesq", "2.0000", "1"] in each
    assert ["b", "av", "white", "5", "accuracy", "80.0000", "1"] in each


def test_the_mean_is_over_noisy_conditions_and_resamples_whole_sentences(tmp_path):
    default = tables(scoreboard(tmp_path), "default")
    assert default.missing().endswith("pesq of twin, 1 of 9.")
    rows = dict(default.by_condition()[0].rows)
    # The sentences' own means are 1.5, 2 and 3, so no resampling can leave that range.
    assert rows["Mean in noise"] == [Cell("2.20", "[1.50, 3.00]")]


def test_stars_and_published_figures(tmp_path, repo):
    published = repo / "egs/interspeech2013/conf/published.tsv"
    _, second, rules = tables(scoreboard(tmp_path), "interspeech2013", published).by_condition()
    expected = [Cell("90.00", "(88.28)"), Cell("91.00", "(88.72)"), Cell("98.00*", "(89.45*)")]
    assert dict(second.rows)["white, 5 dB"] == expected
    assert dict(rules.rows)["white, 5 dB"][1] == Cell("98.00", "(p = 0.0034)")


@pytest.mark.parametrize(("system", "mean"), [("av", "89.91"), ("twin_av_sd", "91.30")])
def test_published_cells_give_the_papers_own_average(repo, system, mean):
    published = Published(repo / "egs/interspeech2013/conf/published.tsv")
    noisy = [Condition(noise, snr) for noise in ("white", "babble") for snr in (15, 10, 5, 0)]
    assert published.figure("accuracy", system, [*noisy, Condition("clean", math.inf)]) == mean
    assert published.figure("accuracy", system, [*noisy, Condition("pink", 0)]) is None


@pytest.mark.parametrize("layout", ["default", "icassp2013", "interspeech2013"])
def test_markdown_keeps_names_as_text(tmp_path, layout):
    scores = {("accuracy", "twin_audio", "test_<b>|*x*_5db"): ["6 0 0 1"] * 3}
    about = About("./run.sh", True, True, "paper", Framing(8000, 25, 6.25), 2, 3, {})
    text = results_markdown(about, tables(scoreboard(tmp_path, scores), layout))
    assert r"| \<b\>\|\*x\*, 5 dB |" in text
    assert all(part in text for part in ("twin_audio", "83.33", "SYNTHETIC", "2 speakers"))


def test_the_page_keeps_names_as_text(tmp_path):
    name = r"<b>$\x$"
    board = scoreboard(tmp_path, {("accuracy", name, f"test_{name}_5db"): ["6 0 0 1"] * 3})
    html = page.render(
        about=About(name, False, True, "paper", Framing(8000, 25, 6.25), 2, 3, {name: name}),
        tables=tables(board, "default"),
        curves=page.snr_curves(board, ReportOptions("default", 0.95, 10, 0.05, 1, 5, 3)),
        examples=[],
        confusions={name: [((name, name), 1)]},
        training=None,
    )
    assert "&lt;b&gt;" in html
    assert name not in html
    assert "SYNTHETIC" not in html
