"""What can be said: pronunciations, and a grammar over the words."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

SILENCE = "<sil>"

Lexicon = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Arc:
    source: int
    target: int
    word: str
    log_prob: float = 0.0


@dataclass(frozen=True)
class Grammar:
    """A word acceptor without epsilon arcs. It starts in node 0; silence may occur at any node."""

    arcs: tuple[Arc, ...]
    finals: tuple[tuple[int, float], ...]  # (node, log probability of ending there)

    @property
    def num_nodes(self) -> int:
        return 1 + max((max(arc.source, arc.target) for arc in self.arcs), default=0)

    def repeated(self) -> "Grammar":
        """One or more sentences in a row."""
        openings = [arc for arc in self.arcs if arc.source == 0]
        restarts = (
            Arc(node, arc.target, arc.word, log_prob + arc.log_prob)
            for node, log_prob in self.finals
            for arc in openings
        )
        known = {(arc.source, arc.target, arc.word) for arc in self.arcs}
        new = tuple(arc for arc in restarts if (arc.source, arc.target, arc.word) not in known)
        return Grammar(self.arcs + new, self.finals)

    @staticmethod
    def from_slots(slots: Sequence[Sequence[str]]) -> "Grammar":
        """One word from each slot in turn, all equally likely."""
        arcs = tuple(
            Arc(node, node + 1, word, -log(len(words)))
            for node, words in enumerate(slots)
            for word in words
        )
        return Grammar(arcs, ((len(slots), 0.0),))

    @staticmethod
    def from_transcript(words: Sequence[str]) -> "Grammar":
        return Grammar.from_slots([[word] for word in words])

    @staticmethod
    def word_loop(words: Sequence[str]) -> "Grammar":
        """One or more of the words, in any order."""
        arcs = tuple(Arc(node, 1, word, -log(len(words))) for node in (0, 1) for word in words)
        return Grammar(arcs, ((1, 0.0),))


@dataclass(frozen=True)
class Language:
    lexicon: Lexicon
    grammar: Grammar


@dataclass(frozen=True)
class WordSpan:
    """A word and its frames, `start` included and `end` not."""

    word: str
    start: int
    end: int
