"""Kaldi's programs as a peer, on an exact copy of one of our HMM sets with a "phone" a word."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from pytwin.arrays import Floats
from pytwin.benchmark.timing import MissingPeerError
from pytwin.errors import InputError
from pytwin.hmm.language import Grammar
from pytwin.hmm.training import Hmm
from pytwin.io.text import read_table, write_lines, write_table

UNPRUNED = 1e9


class Kaldi:
    """Runs the programs on PATH in one folder, in which `empty` is an input without entries."""

    def __init__(self, folder: Path):
        if not shutil.which("gmm-decode-faster"):
            raise MissingPeerError("Kaldi's programs are not on PATH")
        self.folder = folder
        write_lines(folder / "empty", [])

    def run(self, command: str, check: bool = True) -> str:
        """Run words split at spaces, without a shell, and return what the program logged."""
        done = subprocess.run(
            command.split(), cwd=self.folder, capture_output=True, text=True, errors="replace"
        )
        if check and done.returncode:
            raise InputError(f"'{command}' failed: {' '.join(done.stderr.split())[-300:]}")
        return done.stderr


class KaldiModel:
    """The same states, Gaussians, transitions and grammar as ours, so the same search problem."""

    def __init__(self, kaldi: Kaldi, hmm: Hmm, grammar: Grammar):
        self._kaldi = kaldi
        self._words = hmm.topology.words
        # Kaldi keeps 0 for epsilon. Silence is phone 1 and is no word.
        self._ids = {word: index + 1 for index, word in enumerate(self._words)}
        self._write_model(hmm)
        self._compile("L", [f"0 0 {i} {i * (i > 1)}" for i in self._ids.values()] + ["0"])
        arcs = [
            f"{arc.source} {arc.target} {self._ids[arc.word]} {self._ids[arc.word]} {-arc.log_prob}"
            for arc in sorted(grammar.arcs, key=lambda arc: arc.source)
        ]
        self._compile("G", arcs + [f"{node} {-log_prob}" for node, log_prob in grammar.finals])
        kaldi.run("compile-graph --self-loop-scale=1 tree final.mdl L.fst G.fst HCLG.fst")

    def compile_transcripts(self, text: Mapping[str, Sequence[str]]) -> None:
        numbered = {key: " ".join(str(self._ids[w]) for w in words) for key, words in text.items()}
        write_table(self._kaldi.folder / "text.int", numbered)
        self._kaldi.run("compile-train-graphs tree final.mdl L.fst ark:text.int ark:graphs")

    def training_pass(self, features: str) -> str:
        """Align, accumulate and update with the settings of Kaldi's train_mono.sh."""
        scales = "--transition-scale=1 --acoustic-scale=0.1 --self-loop-scale=0.1"
        inputs = f"final.mdl ark:graphs ark:{features}"
        self._kaldi.run(f"gmm-align-compiled {scales} --beam=6 --retry-beam=40 {inputs} ark:ali")
        log = self._kaldi.run(f"gmm-acc-stats-ali final.mdl ark:{features} ark:ali stats")
        self._kaldi.run("gmm-est --min-gaussian-occupancy=3 final.mdl stats next.mdl")
        return log

    def start_training_programs(self) -> None:
        for program in ("gmm-align-compiled", "gmm-acc-stats-ali", "gmm-est"):
            self._kaldi.run(f"{program} --help")

    def decode(self, features: str, beam: float) -> None:
        # It exits with an error if it has decoded nothing, which the caller sees in `words`.
        options = f"--acoustic-scale=1 --beam={beam} --allow-partial=false"
        command = f"gmm-decode-faster {options} final.mdl HCLG.fst ark:{features} ark,t:words"
        self._kaldi.run(command, check=False)

    def words(self) -> dict[str, tuple[str, ...]]:
        """What the last decoding found, for the sentences that it completed."""
        table = read_table(self._kaldi.folder / "words", allow_empty=True)
        return {k: tuple(self._words[int(i) - 1] for i in ids.split()) for k, ids in table.items()}

    def _compile(self, name: str, lines: list[str]) -> None:
        write_lines(self._kaldi.folder / f"{name}.txt", lines)
        self._kaldi.run(f"fstcompile {name}.txt unsorted.fst")
        self._kaldi.run(f"fstarcsort --sort_type=olabel unsorted.fst {name}.fst")

    def _write_model(self, hmm: Hmm) -> None:
        folder, gmm = self._kaldi.folder, hmm.gmm
        topology = ["<Topology>"]
        for word, phone in self._ids.items():
            stays = hmm.topology.stay[hmm.topology.states_of([word])]
            topology.append(f"<TopologyEntry> <ForPhones> {phone} </ForPhones>")
            topology += [
                f"<State> {i} <PdfClass> {i} <Transition> {i} {stay} "
                f"<Transition> {i + 1} {1 - stay} </State>"
                for i, stay in enumerate(stays)
            ]
            topology.append(f"<State> {len(stays)} </State> </TopologyEntry>")
        write_lines(folder / "topo", [*topology, "</Topology>"])
        states, _, dims = gmm.means.shape
        self._kaldi.run(f"gmm-init-mono --binary=false topo {dims} flat.mdl tree")
        transitions = (folder / "flat.mdl").read_text().partition("<DIMENSION>")[0]
        densities = [
            f"<DiagGMM> <WEIGHTS> {_text(weights)} <MEANS_INVVARS> {_text(means / variances)} "
            f"<INV_VARS> {_text(1 / variances)} </DiagGMM>"
            for weights, means, variances in zip(gmm.weights, gmm.means, gmm.variances, strict=True)
        ]
        header = f"<DIMENSION> {dims} <NUMPDFS> {states}"
        write_lines(folder / "text.mdl", [transitions, header, *densities])
        self._kaldi.run("gmm-copy text.mdl final.mdl")


def _text(array: Floats) -> str:
    return "[ " + "\n".join(" ".join(map(str, row)) for row in np.atleast_2d(array)) + " ]"
