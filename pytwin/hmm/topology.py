"""The states of a set of whole-word, left-to-right HMMs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pytwin.arrays import Bools, Floats, Ints
from pytwin.errors import InputError
from pytwin.hmm.language import SILENCE, Lexicon

_INITIAL_STAY = 0.75


@dataclass(frozen=True)
class Topology:
    """Word w owns the states `offsets[w]` up to `offsets[w + 1]`. Word 0 is silence."""

    words: tuple[str, ...]
    offsets: Ints  # (words + 1,)
    phone_parts: Ints  # (states,), equal for the states that model the same part of one phone
    stay: Floats  # (states,), the self-loop probability

    @staticmethod
    def from_lexicon(lexicon: Lexicon, states_per_phone: int, min_states: int = 1) -> "Topology":
        """Silence counts as one phone; `min_states` lengthens the models of short words."""
        pronunciations = {SILENCE: (SILENCE,)} | dict(sorted(lexicon.items()))
        part_ids: dict[tuple[str, int], int] = {}
        parts, offsets = [], [0]
        for word, phones in pronunciations.items():
            nominal = states_per_phone * len(phones)
            count = nominal if word == SILENCE else max(nominal, min_states)
            for state in range(count):
                phone, part = divmod(state * nominal // count, states_per_phone)
                parts.append(part_ids.setdefault((phones[phone], part), len(part_ids)))
            offsets.append(len(parts))
        stay = np.full(len(parts), _INITIAL_STAY)
        return Topology(tuple(pronunciations), np.array(offsets), np.array(parts), stay)

    @property
    def num_states(self) -> int:
        return len(self.stay)

    @property
    def num_silence_states(self) -> int:
        """They are the first ones."""
        return int(self.offsets[1])

    @cached_property
    def state_words(self) -> Ints:
        """The word index of each state, (states,)."""
        return np.repeat(np.arange(len(self.words)), np.diff(self.offsets))

    @cached_property
    def _word_indices(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def index(self, word: str) -> int:
        if word not in self._word_indices:
            raise InputError(f"the word {word!r} is not in the lexicon")
        return self._word_indices[word]

    def states_of(self, words: Sequence[str]) -> Ints:
        """The states of the words, in the order in which they are spoken."""
        spans = [self.offsets[self.index(word) :][:2] for word in words]
        return np.array([state for start, end in spans for state in range(start, end)], np.int64)

    def is_speech(self, states: Ints) -> Bools:
        return np.asarray(states >= self.num_silence_states)

    def state_names(self) -> list[str]:
        return [
            f"{self.words[word]}_{state - self.offsets[word]}"
            for state, word in enumerate(self.state_words)
        ]

    def convert(self, states: Ints, target: "Topology") -> Ints:
        """The states of `target` that lie equally far into the same words."""
        word = self.state_words[states]
        progress = (states - self.offsets[word] + 0.5) / np.diff(self.offsets)[word]
        return target.offsets[word] + (progress * np.diff(target.offsets)[word]).astype(np.int64)

    def with_stay(self, stay: Floats) -> "Topology":
        return replace(self, stay=stay)
