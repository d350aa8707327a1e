"""The models and sentences that the cases run on. The recipe makes them when first needed."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytwin.errors import InputError
from pytwin.io.datadir import DataDir
from pytwin.io.text import write_lines
from pytwin.recipe.conf import flag
from pytwin.recipe.layout import shipped_recipe
from pytwin.stages.inputs import LipArchives

# The first paper's model sizes on features that Kaldi can match, and a model for enhanced features.
_PAPER_CONF = {
    "rec.conf": "--front-end=mfcc",
    "paper_training.conf": "--recognize-enhanced=true",
}


@dataclass(frozen=True)
class Sentence:
    data: DataDir
    utterance: str

    @property
    def wav(self) -> Path:
        return Path(self.data.audio(self.utterance).location)

    @property
    def video(self) -> Path:
        source = self.data.video(self.utterance)
        if source is None:
            raise InputError(f"{self.data.path}: {self.utterance} has no video")
        return Path(source.location)

    @property
    def words(self) -> tuple[str, ...]:
        return self.data.text[self.utterance]


class Experiment:
    """One speaker's part of a work dir that has been through stage 4."""

    def __init__(self, root: Path, speaker: str, sentences: int):
        self.speaker = speaker
        self.model_dir = root / "exp/model" / speaker
        if not self.model_dir.is_dir():
            raise InputError(f"{self.model_dir} is missing; name a trained --speaker")
        self.train, self.clean = (DataDir(root / "data" / n, root) for n in ("train", "test_clean"))
        self.noisy = [DataDir(path, root) for path in sorted(root.glob("data/test_*_*db"))]
        self.training = self.train.spk2utt[speaker]
        tested = self.clean.spk2utt[speaker]
        self.utterances = tested[:: max(1, len(tested) // sentences)][:sentences]

    def sentences(self, sets: Sequence[DataDir]) -> list[Sentence]:
        """Each test sentence once, from the sets in turn."""
        return [Sentence(sets[n % len(sets)], key) for n, key in enumerate(self.utterances)]

    @cached_property
    def lips(self) -> LipArchives:
        """Of the test sentences, which have the same video in all conditions."""
        return LipArchives(self.clean.archive("lips.scp"), self.clean.archive("lips_presence.scp"))


@dataclass(frozen=True)
class Material:
    work_dir: Path
    options: dict[str, str]  # for run.sh
    speaker: str
    sentences: int
    trained: Path | None  # a work dir that already holds the default system

    @cached_property
    def default(self) -> Experiment:
        root = self.trained or self._train("run.sh", "default", {})
        return Experiment(root, self.speaker, self.sentences)

    @cached_property
    def paper(self) -> Experiment:
        conf_dir = self.work_dir / "paper_conf"
        if "conf_dir" in self.options:
            shutil.copytree(self.options["conf_dir"], conf_dir, dirs_exist_ok=True)
        for name, line in _PAPER_CONF.items():
            write_lines(conf_dir / name, [line])
        options = {"conf_dir": str(conf_dir), "snrs": "0"}
        root = self._train("egs/icassp2013/run.sh", "paper", options)
        return Experiment(root, self.speaker, self.sentences)

    @cached_property
    def scratch(self) -> Path:
        (self.work_dir / "scratch").mkdir(parents=True, exist_ok=True)
        return self.work_dir / "scratch"

    def _train(self, script: str, name: str, options: dict[str, str]) -> Path:
        root = self.work_dir / name
        command = [str(shipped_recipe() / script), "--work-dir", str(root), "--stop-stage", "4"]
        for option, value in (self.options | options | {"speakers": self.speaker}).items():
            command += [flag(option), value]
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise InputError(f"{script} failed, so there is nothing to time")
        return root
