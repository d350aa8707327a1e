#!/usr/bin/env python3
"""Train each speaker's first audio model, whose alignments start the LDA and all other models.

It starts from words.ctm where the data dir has word times, and from loudness where not.
Example: steps/train_bootstrap.py data/train data/lang exp/bootstrap
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pytwin.arrays import Ints
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.hmm.bootstrap import bootstrap, spread_over_spans, spread_over_speech
from pytwin.hmm.language import Lexicon, WordSpan
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import Example, TrainingOptions
from pytwin.io.archive import ArchiveReader
from pytwin.io.lang import read_language
from pytwin.io.text import TimedWord
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.inputs import OnDemand
from pytwin.stages.outputs import write_model


@dataclass(frozen=True)
class BootstrapOptions(TrainingOptions):
    states_per_phone: int
    min_states: int
    tied_passes: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.states_per_phone < 1:
            raise InputError("--states-per-phone must be positive")


def train(
    out: Output,
    features: ArchiveReader,
    text: dict[str, tuple[str, ...]],
    word_times: dict[str, list[TimedWord]],
    lexicon: Lexicon,
    framing: Framing,
    options: BootstrapOptions,
) -> None:
    topology = Topology.from_lexicon(lexicon, options.states_per_phone, options.min_states)

    def rough_alignment(utterance: str) -> Ints:
        log_energy = features[utterance][:, 0]
        if utterance not in word_times:
            return spread_over_speech(topology, text[utterance], log_energy, framing.frame_rate)
        centres = framing.times(len(log_energy))
        spans = [
            WordSpan(timed.word, *np.searchsorted(centres, [timed.start, timed.end]))
            for timed in word_times[utterance]
        ]
        return spread_over_spans(topology, spans, len(log_energy))

    examples = OnDemand(list(text), lambda utterance: Example(features[utterance], text[utterance]))
    hmm = bootstrap(topology, examples, map(rough_alignment, text), options, options.tied_passes)
    write_model(out.dir, hmm, topology, conf={})


def main(step: Step, train_dir: Path, lang_dir: Path, bootstrap_dir: Path) -> None:
    language = read_language(lang_dir)
    for shard in step.speakers(train_dir):
        text = shard.pick(shard.data.text)
        if unseen := sorted({arc.word for arc in language.grammar.arcs}.difference(*text.values())):
            step.say(
                f"{shard.speaker}: {len(unseen)} words are in no training sentence, and are built "
                f"from the phones of others: {' '.join(unseen[:10])}{' ...' * (len(unseen) > 10)}"
            )
        step.add(
            train,
            shard,
            features=shard.archive("feats.scp"),
            text=text,
            word_times=shard.pick(shard.data.word_times),
            lexicon=language.lexicon,
            framing=step.conf.load("framing", Framing),
            options=step.conf.load("bootstrap", BootstrapOptions),
        ).at(bootstrap_dir / shard.speaker)
    step.run()


if __name__ == "__main__":
    run_alone(main)
