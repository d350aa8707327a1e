#!/usr/bin/env python3
"""Train each speaker's twin HMM and video HMM by Baum-Welch, as the papers do.

The second paper's recipe also trains a model for the cepstra of enhanced amplitudes, which differ
from the ETSI front end's even for clean speech. Each job's log has the likelihood of every pass.
Example: steps/train_paper.py data/train data/lang exp/bootstrap exp/ali exp/lda exp/model
"""

from dataclasses import replace
from pathlib import Path

from pytwin.arrays import Floats
from pytwin.dsp.imcra import ImcraOptions
from pytwin.dsp.stft import Framing
from pytwin.dsp.wiener import WienerOptions
from pytwin.features.deltas import add_deltas
from pytwin.features.mfcc import mfcc
from pytwin.features.projection import LdaOptions, Projection, estimate_projection
from pytwin.features.rec import RecOptions
from pytwin.hmm.language import Grammar, Lexicon
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import TrainingOptions
from pytwin.io.archive import ArchiveReader
from pytwin.io.lang import read_language
from pytwin.io.model import load, save
from pytwin.paper.model import PaperModel
from pytwin.paper.options import DecodingOptions, PaperTrainingOptions
from pytwin.paper.stream import Stream
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.inputs import LipArchives, alignments, speaker_dir
from pytwin.stages.outputs import front_end_conf, write_likelihoods, write_model
from pytwin.stages.supervision import Part, Supervision


def train_twin(
    out: Output,
    supervision: Supervision,
    rec: ArchiveReader,
    syn: ArchiveReader,
    lda_dir: Path,
    options: TrainingOptions,
) -> None:
    projection = load(Projection, lda_dir)
    trained = supervision.train(
        supervision.topology(),
        list(supervision.states),
        lambda key: projection.apply(rec[key]),
        options,
        syn,
    )
    save(Part(projection, trained), out.dir)


def train_video(
    out: Output,
    supervision: Supervision,
    lips: LipArchives,
    lexicon: Lexicon,
    lda_dir: Path,
    options: PaperTrainingOptions,
) -> None:
    topology = Topology.from_lexicon(
        lexicon, options.video_states_per_phone, options.video_min_states
    )
    save(supervision.train_lips(topology, lips, lda_dir, options.video), out.dir)


def train_enhanced(
    out: Output,
    supervision: Supervision,
    syn: ArchiveReader,
    framing: Framing,
    rec: RecOptions,
    lda: LdaOptions,
    options: TrainingOptions,
) -> None:
    def cepstra(utterance: str) -> Floats:
        return add_deltas(mfcc(syn[utterance] ** 2, framing, rec), rec.delta_window)

    topology, states = supervision.topology(), supervision.states
    projection = estimate_projection(
        ((cepstra(key), None, states[key]) for key in states),
        topology.num_states,
        replace(lda, remove_mean=False, context=0),  # uncertainty is not propagated through these
    )
    trained = supervision.train(
        topology, list(states), lambda key: projection.apply(cepstra(key)), options
    )
    save(Part(projection, trained), out.dir)


def assemble(
    out: Output,
    parts: dict[str, Path],
    settings: tuple[Framing, RecOptions, ImcraOptions, WienerOptions, DecodingOptions],
    grammar: Grammar,
    conf: dict[str, str],
) -> None:
    loaded = {name: load(Part, folder) for name, folder in parts.items()}
    streams = {name: Stream(part.projection, part.trained.hmm) for name, part in loaded.items()}
    synthesis = loaded["audio"].trained.twin
    assert synthesis is not None
    model = PaperModel(
        *settings, grammar, streams["audio"], synthesis, streams["video"], streams.get("enhanced")
    )
    write_model(out.dir, model, model.topology, conf)
    write_likelihoods(out.dir, {name: p.trained.log_likelihoods for name, p in loaded.items()})


def main(
    step: Step,
    train_dir: Path,
    lang_dir: Path,
    bootstrap_dir: Path,
    ali_dir: Path,
    lda_dir: Path,
    model_dir: Path,
) -> None:
    language = read_language(lang_dir)
    options = step.conf.load("paper_training", PaperTrainingOptions)
    framing, rec = step.conf.load("framing", Framing), step.conf.load("rec", RecOptions)
    settings = (
        framing,
        rec,
        step.conf.load("imcra", ImcraOptions),
        step.conf.load("wiener", WienerOptions),
        step.conf.load("paper_decoding", DecodingOptions),
    )

    speakers = []
    for shard in step.speakers(train_dir):
        supervision = Supervision(
            shard.pick(shard.data.text),
            alignments(ali_dir, shard),
            speaker_dir(bootstrap_dir, shard),
        )
        syn, projections = shard.archive("syn.scp"), speaker_dir(lda_dir, shard)
        jobs = {
            "audio": step.add(
                train_twin,
                shard,
                supervision=supervision,
                rec=shard.archive("feats.scp"),
                syn=syn,
                lda_dir=projections / "audio",
                options=options.audio,
            ),
            "video": step.add(
                train_video,
                shard,
                supervision=supervision,
                lips=LipArchives.of(shard),
                lexicon=language.lexicon,
                lda_dir=projections / "video",
                options=options,
            ),
        }
        if options.recognize_enhanced:
            jobs["enhanced"] = step.add(
                train_enhanced,
                shard,
                supervision=supervision,
                syn=syn,
                framing=framing,
                rec=rec,
                lda=step.conf.load("audio_lda", LdaOptions),
                options=options.audio,
            )
        speakers.append((shard, jobs))
    step.run()

    for shard, jobs in speakers:
        step.add(
            assemble,
            shard,
            parts={name: job.output for name, job in jobs.items()},
            settings=settings,
            grammar=language.grammar,
            conf=front_end_conf(step.conf),
        ).at(model_dir / shard.speaker)
    step.run()


if __name__ == "__main__":
    run_alone(main)
