"""What the results were measured on, in words that hold on any machine."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytwin.dsp.stft import Framing
from pytwin.io.datadir import DataDir
from pytwin.recipe.conf import flag

SYNTHETIC_LABEL = (
    "SYNTHETIC corpus: these figures show the recipe at work and say nothing about real speech."
)
_PLACEHOLDERS = {
    "corpus": "GRID_DIR",
    "data": "DATA_DIR",
    "lang": "LANG_DIR",
    "noise_dir": "NOISE_DIR",
    "test_list": "TEST_LIST",
    "conf_dir": "CONF_DIR",
}


@dataclass(frozen=True)
class About:
    command: str
    synthetic: bool
    generated_noise: bool
    system: str
    framing: Framing
    speakers: int
    sentences: int
    skipped: dict[str, str]  # the reason, by utterance

    @staticmethod
    def of(
        provenance: dict[str, Any],
        synthetic: bool,
        framing: Framing,
        test: DataDir,
        skipped: dict[str, str],
    ) -> "About":
        options = {name: value for name, value in provenance["options"].items() if value}
        words = [
            f"egs/{Path(options['recipe']).name}/run.sh" if "recipe" in options else "./run.sh"
        ]
        for name in (*_PLACEHOLDERS, "speakers", "snrs"):
            if name in options:
                words += [flag(name), _PLACEHOLDERS.get(name, options[name])]
        return About(
            shlex.join(words),
            synthetic,
            "noise_dir" not in options,
            provenance["conf"]["system"]["--system"].lower(),
            framing,
            len(test.speakers),
            len(test.utterances),
            skipped,
        )

    @property
    def label(self) -> str:
        return SYNTHETIC_LABEL if self.synthetic else ""

    @property
    def description(self) -> str:
        rate = self.framing.sample_rate
        band = "narrowband" if rate < 16000 else "wideband"
        noise = " The noises are generated, not recorded." if self.generated_noise else ""
        return (
            f"The {self.system} system on {counted(self.speakers, 'speaker')}, with "
            f"{counted(self.sentences, 'test sentence')} in each condition, at {rate / 1000:g} kHz."
            f"{noise} PESQ is the raw {band} score, at most 4.5. "
            f"Skipped as unusable: {counted(len(self.skipped), 'utterance')}."
        )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
