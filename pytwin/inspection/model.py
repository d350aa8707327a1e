"""A stored model: its arrays, and the SYN spectra of each word."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pytwin.arrays import Floats
from pytwin.inspection.base import Subject, as_rows, as_text, describe
from pytwin.inspection.panels import Heatmap, Panel
from pytwin.io.model import load_model
from pytwin.report.pictures import decibels


class Model(Subject):
    def __init__(self, path: Path):
        self._model = load_model(path)
        with np.load(path / "arrays.npz", allow_pickle=False) as arrays:
            self._arrays = dict(arrays)
        silence, *words = self._model.topology.words
        self._words = [*words, silence]
        super().__init__(path, [*self._words, *self._arrays])

    def overview(self) -> Iterator[str]:
        for name, array in self._arrays.items():
            yield f"{name}  {describe(array)}"
        yield f"words: {' '.join(self._words)}"
        document = json.loads((self.path / "model.json").read_bytes())
        framing = self._model.framing
        yield (
            f"{self.path}: {document['kind']} in format {document['format']}, "
            f"{self._model.topology.num_states} states, {framing.sample_rate} Hz, "
            f"{framing.frame_length_ms:g} ms frames every {framing.frame_shift_ms:g} ms"
        )

    def details(self, key: str) -> Iterator[str]:
        return as_text(key, self._spectra_db(key) if key in self._words else self._arrays[key])

    def panels(self, key: str) -> list[Panel]:
        if key not in self._words:
            return [Heatmap(np.atleast_1d(as_rows(self._arrays[key])), "row", "")]
        spectra = self._spectra_db(key)
        size = len(spectra), self._model.framing.sample_rate / 2
        return [Heatmap(spectra, "state", "Hz", "dB", size)]

    def _spectra_db(self, word: str) -> Floats:
        """The mean spectrum of each of the word's states, (states, bins)."""
        return decibels(self._model.state_spectra[self._model.topology.states_of([word])])
