import json
from dataclasses import dataclass, replace

import numpy as np
import pytest

from pytwin.arrays import Floats
from pytwin.errors import InputError
from pytwin.hmm.language import Grammar
from pytwin.io.model import load, load_model, save


@dataclass(frozen=True)
class Sample:
    grammar: Grammar
    layers: tuple[Floats, ...]
    lexicon: dict[str, tuple[str, ...]]
    spare: Grammar | None


SAMPLE = Sample(Grammar.word_loop(["ja", "né"]), (np.eye(2, dtype="f"),), {"ja": ("j", "a")}, None)


def test_a_stored_tree_comes_back_with_its_types(tmp_path):
    save(SAMPLE, tmp_path)
    loaded = load(Sample, tmp_path)
    assert replace(loaded, layers=()) == replace(SAMPLE, layers=())
    np.testing.assert_array_equal(loaded.layers[0], SAMPLE.layers[0], strict=True)


def test_a_non_finite_model_is_never_saved(tmp_path):
    with pytest.raises(InputError, match=r"layers\.0"):
        save(replace(SAMPLE, layers=(np.array([np.nan]),)), tmp_path)
    assert not list(tmp_path.iterdir())


def test_damaged_foreign_and_future_models_get_one_line(tmp_path):
    with pytest.raises(InputError, match="not a model"):
        load_model(tmp_path)
    save(SAMPLE, tmp_path)
    with pytest.raises(InputError, match="not a complete model"):
        load_model(tmp_path)
    (tmp_path / "arrays.npz").write_bytes((tmp_path / "arrays.npz").read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        load(Sample, tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": 99, "kind": "Sample"}))
    with pytest.raises(InputError, match="format 99"):
        load(Sample, tmp_path)
