"""Types the walk-through of docs/own-corpus.md, on synthetic digits, and looks at the outcome."""

import csv
import os
import re
import subprocess
import sys
from collections import Counter

import matplotlib.image
import numpy as np
import pytest

from pytwin.cli import main
from pytwin.io.lang import read_lexicon
from pytwin.synthetic.clip import Talker, make_clip, write_media


def record_digits(folder, lexicon):
    rng = np.random.default_rng(0)
    (folder / "takes").mkdir(parents=True)
    digits = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
    deck = [word for _ in range(12) for word in rng.permutation(digits)]
    prompts = {}
    while deck:
        key, length = f"ann-{len(prompts) + 1:03d}", 3 + len(prompts) % 3
        prompts[key], deck = deck[:length], deck[length:]
        clip = make_clip(prompts[key], lexicon, Talker(195.0, 135), rng)
        write_media(folder / "takes" / f"{key}.mkv", clip.frames, clip.sound)
    lines = (f"{key} {' '.join(words).upper()}\r\n" for key, words in prompts.items())
    (folder / "prompts.txt").write_text("".join(lines))
    return prompts


@pytest.fixture(scope="module")
def walk(repo, tmp_path_factory):
    """The prompts, what the commands printed, and the work dir."""
    tmp_path = tmp_path_factory.mktemp("own corpus")
    prompts = record_digits(tmp_path / "digits", read_lexicon(repo / "local/grid/lang/lexicon.txt"))
    blocks = re.findall(r"```bash\n(.*?)```", (repo / "docs/own-corpus.md").read_text(), re.DOTALL)
    script = (
        "".join(blocks).replace("./path.sh", '"$REPO"/path.sh').replace("utils/", '"$REPO"/utils/')
    )
    script = script.replace("./run.sh", '"$REPO"/run.sh --nj 1 --conf-dir "$REPO"/tests/tiny_conf')
    environment = os.environ | {"REPO": str(repo), "PYTWIN_ENV": sys.prefix}
    output = subprocess.check_output(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, text=True
    )

    return prompts, output, tmp_path / "digits/work"


def test_the_walk_through_ends_in_a_working_model(walk):
    prompts, output, work = walk
    assert output.split()[-3:] == prompts["ann-001"]
    assert "./run.sh --data DATA_DIR --lang LANG_DIR" in output
    with (work / "exp/results.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        clean = {row["system"]: row for row in rows if row["noise"] == "clean"}
    assert float(clean["audio"]["value"]) >= 90


def test_compute_wer_agrees_with_the_wer_file(walk, kaldi):
    work, name = walk[2], "test_white_5db"
    tables = [f"ark:data/{name}/text", f"ark:exp/decode/audio/{name}/text"]
    expected = subprocess.check_output([kaldi / "compute-wer", "--text", *tables], cwd=work)
    assert (work / f"exp/decode/audio/{name}/wer").read_bytes() == expected


def test_the_page_holds_all_that_it_shows(walk):
    page = (walk[2] / "exp/report.html").read_text()
    sources = Counter(re.findall(r'(?:src|href)="(#|[^;"]*)', page))
    # Three sentences in four versions, each with its mouths; four measures and the training.
    expected = {"data:audio/wav": 12, "data:image/jpeg": 15, "data:image/svg+xml": 5, "#": 8}
    assert sources == expected


def test_inspect_shows_the_model_and_the_mouths(walk, capsys, tmp_path):
    model = str(walk[2] / "exp/model/ann")
    main(["inspect", model])
    assert "words: eight five four" in capsys.readouterr().out
    main(["inspect", model, "seven", "--plot", str(tmp_path / "seven.png")])
    main(["inspect", str(walk[2] / "data/dev/video.scp"), "--plot", str(tmp_path / "mouths.png")])
    for name in ("seven.png", "mouths.png"):
        assert matplotlib.image.imread(tmp_path / name).std() > 0.05
