#!/usr/bin/env python3
"""Make a small SYNTHETIC corpus in GRID's layout: formant speech and a drawn face.

Its size is set in conf/demo.conf. The same conf always gives the same files.
"""

from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np
from grid_names import LANG_DIR, TICKS_PER_SECOND, words_to_code

from pytwin.errors import InputError
from pytwin.hmm.language import Grammar, Language, Lexicon
from pytwin.io.lang import read_lexicon, write_language
from pytwin.io.text import read_lines, write_lines
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.shard import Shard
from pytwin.recipe.step import Step

TALKERS = ((110.0, 170), (195.0, 135))  # pitch in Hz, and the grey level of the skin

Sentence = tuple[str, ...]


@dataclass(frozen=True)
class DemoOptions:
    """conf/demo.conf"""

    sentences: int
    words_per_slot: int

    def __post_init__(self) -> None:
        if min(self.sentences, self.words_per_slot) < 1:
            raise InputError("--sentences and --words-per-slot must be 1 or more")


def draw_sentences(slots: list[list[str]], count: int, seed: int) -> list[Sentence]:
    """Different sentences, dealt from shuffled slots so that words are about equally frequent."""
    if count > (possible := prod(map(len, slots))):
        raise InputError(f"demo.conf: this --words-per-slot allows only {possible} --sentences")
    rng, longest = np.random.default_rng(seed), max(map(len, slots))
    sentences: dict[Sentence, None] = {}
    while len(sentences) < count:
        decks = [np.resize(rng.permutation(words), longest).tolist() for words in slots]
        sentences |= dict.fromkeys(zip(*decks, strict=True))
    return list(sentences)[:count]


def record(
    out: Output, sentences: list[Sentence], lexicon: Lexicon, talker: tuple[float, int], seed: int
) -> None:
    from pytwin.synthetic.clip import Talker, make_clip, write_media

    for words in sentences:
        code = words_to_code(words)
        rng = np.random.default_rng([seed, *code.encode()])
        clip = make_clip(words, lexicon, Talker(*talker), rng)
        write_media(out.dir / f"{code}.mkv", clip.frames, clip.sound)
        lines = (
            f"{round(start * TICKS_PER_SECOND)} {round(end * TICKS_PER_SECOND)} {word}"
            for word, start, end in clip.words
        )
        write_lines(out.dir / f"{code}.align", lines)


def main(step: Step, corpus: Path) -> None:
    options = step.conf.load("demo", DemoOptions)
    grid_lexicon = read_lexicon(LANG_DIR / "lexicon.txt")
    lines = read_lines(LANG_DIR / "grammar.slots")
    slots = [line.split()[: options.words_per_slot] for _, line in lines]
    lexicon = {word: grid_lexicon[word] for words in slots for word in words}
    with step.writing(corpus / "lang") as drafts:
        write_language(drafts, Language(lexicon, Grammar.from_slots(slots)))
    for number, talker in enumerate(TALKERS, 1):
        sentences = draw_sentences(slots, options.sentences, number)
        shard = Shard(speaker=f"s{number:02d}")
        job = step.add(
            record, shard, sentences=sentences, lexicon=lexicon, talker=talker, seed=number
        )
        job.at(corpus / f"s{number}")
    step.run()


if __name__ == "__main__":
    run_alone(main)
