"""Word errors, counted as Kaldi's compute-wer counts them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import kaldialign

NO_WORD = ""


@dataclass(frozen=True)
class WordErrors:
    """Counts for a sentence. Add them up with `sum(counts, WordErrors())`."""

    words: int = 0
    insertions: int = 0
    deletions: int = 0
    substitutions: int = 0

    def __add__(self, other: "WordErrors") -> "WordErrors":
        return WordErrors(
            self.words + other.words,
            self.insertions + other.insertions,
            self.deletions + other.deletions,
            self.substitutions + other.substitutions,
        )

    @property
    def errors(self) -> int:
        return self.insertions + self.deletions + self.substitutions

    @property
    def accuracy(self) -> float:
        """(N - S - D - I) / N in percent, which insertions can make negative."""
        return 100 * (self.words - self.errors) / self.words if self.words else math.nan


def word_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> WordErrors:
    counts = kaldialign.edit_distance(reference, hypothesis)
    return WordErrors(len(reference), *(int(counts[kind]) for kind in ("ins", "del", "sub")))


def wer_summary(sentences: Sequence[WordErrors]) -> list[str]:
    """The three lines that compute-wer prints."""
    total, wrong = sum(sentences, WordErrors()), sum(each.errors > 0 for each in sentences)
    rate = 100 * total.errors / total.words if total.words else math.nan
    return [
        f"%WER {rate:.2f} [ {total.errors} / {total.words}, {total.insertions} ins, "
        f"{total.deletions} del, {total.substitutions} sub ]",
        f"%SER {100 * wrong / len(sentences):.2f} [ {wrong} / {len(sentences)} ]",
        f"Scored {len(sentences)} sentences, 0 not present in hyp.",
    ]


def aligned_words(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[str, str]]:
    """The (said, recognised) pairs, with NO_WORD for an insertion or deletion."""
    return list(kaldialign.align(reference, hypothesis, NO_WORD))
