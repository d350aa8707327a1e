"""The entries of an scp, an ark or a matrix file."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pytwin.arrays import Ints
from pytwin.errors import InputError
from pytwin.hmm.language import SILENCE
from pytwin.inspection.base import Subject, as_text, describe
from pytwin.inspection.panels import Heatmap, Labelled, Panel
from pytwin.io.archive import ArchiveReader, Array
from pytwin.io.text import read_table
from pytwin.report.pictures import decibels

# The files that hold spectra, and the exponent that makes their values powers.
_SPECTRA = {"syn": 2, "mean": 2, "var": 1}


class Arrays(Subject):
    def __init__(self, path: Path, archive: ArchiveReader):
        super().__init__(path, archive)
        self._archive = archive

    def overview(self) -> Iterator[str]:
        for key, array in self._archive.items():
            yield f"{key}  {describe(array)}"
        yield f"{self.path}: {len(self.keys)} entries"

    def details(self, key: str) -> Iterator[str]:
        return as_text(key, self._archive[key])

    def panels(self, key: str) -> list[Panel]:
        array = self._archive[key]
        if not np.isfinite(array).any():
            raise InputError(f"{self.path}: {key!r} has no finite values to draw")
        if array.dtype.kind == "i":
            return [Labelled(Heatmap(array, "frame", "state"), self._words(key, array))]
        if self.path.suffix == ".mat":
            return [Heatmap(array.T, "column", "row")]
        return [feature_panel(self.path.stem, array)]

    def _words(self, utterance: str, states: Ints) -> list[tuple[str, float, float]]:
        """The words on a state path of exp/.../SET/, if the speaker's model can name them."""
        root = self._archive.root
        utt2spk = root / "data" / self.path.absolute().parent.name / "utt2spk"
        speaker = read_table(utt2spk).get(utterance, "") if utt2spk.exists() else ""
        listing = root / "exp/model" / speaker / "states.txt"
        if not listing.exists():
            return []
        word_of = {int(n): name.rpartition("_")[0] for name, n in read_table(listing).items()}
        words = [word_of.get(state, "?") for state in states]
        starts = [
            t
            for t in range(1, len(states))
            if words[t] != words[t - 1] or states[t] < states[t - 1]
        ]
        spans = itertools.pairwise([0, *starts, len(states)])
        return [(words[start], start, end) for start, end in spans if words[start] != SILENCE]


def feature_panel(name: str, array: Array) -> Heatmap:
    """Spectra in dB. Other dimensions differ widely in scale, so each is standardised."""
    if array.ndim == 1:
        return Heatmap(array, "frame", name)
    if name in _SPECTRA:
        return Heatmap(decibels(np.abs(array) ** _SPECTRA[name]), "frame", f"{name}: bin", "dB")
    standardised = (array - array.mean(axis=0)) / (array.std(axis=0) + 1e-12)
    return Heatmap(standardised, "frame", f"{name}: dimension", "standard deviations")
