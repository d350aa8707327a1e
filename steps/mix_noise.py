#!/usr/bin/env python3
"""Make DATA/test_NOISE_SNRdb from DATA/test_clean, and DATA/dev_NOISE_SNRdb if conf asks.

Dev sets draw on the first half of each noise and test sets on the second. Without --noise-dir
the noises are generated; the babble is made of each speaker's own training sentences.
Example: steps/mix_noise.py --noise-dir noises --snrs "10 0" data
"""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.mixing import draw_excerpt, mix_at_snr
from pytwin.dsp.noises import babble_noise, jet_like_noise, white_noise
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.io.archive import read_matrix, write_matrix
from pytwin.io.audio import read_audio, resample
from pytwin.io.datadir import VIDEO_SPANS, WORD_TIMES
from pytwin.recipe.conf import parse_value
from pytwin.recipe.layout import noisy_set_name
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.shard import Shard
from pytwin.recipe.step import Step

NOISE_DIR = Path("exp/noise")
# The prefix keeps the imitations from being taken for the recordings of NOISEX-92.
GENERATED = {"white": "white", "jet": "synthjet", "babble": "synthbabble"}
AUDIO_SUFFIXES = ".wav .flac .ogg .opus .mp3 .m4a .aac .aif .aiff .au .sph .wv .caf .mka"
SHARED_TABLES = ("text", "utt2spk", "spk2utt", "video.scp", VIDEO_SPANS, WORD_TIMES)
MAX_SNR = 100


@dataclass(frozen=True)
class MixingOptions:
    snrs: tuple[float, ...]
    noises: tuple[str, ...]
    noisy_dev: bool
    seed: int
    generated_seconds: float
    babble_sentences: int

    def __post_init__(self) -> None:
        if not self.snrs or max(map(abs, self.snrs)) > MAX_SNR:
            raise InputError(f"--snrs needs one or more values from -{MAX_SNR} to {MAX_SNR}")
        if self.seed < 0 or self.babble_sentences < 1 or not 1 <= self.generated_seconds <= 3600:
            raise InputError(
                "--seed can't be negative, --babble-sentences must be 1 or more, "
                "and --generated-seconds from 1 to 3600"
            )


def seeded(seed: int, *names: str) -> np.random.Generator:
    return np.random.default_rng([seed, *" ".join(names).encode()])


def write_halves(out: Output, noise: Floats) -> None:
    write_matrix(out.dir / "dev.vec", noise[: len(noise) // 2])
    write_matrix(out.dir / "test.vec", noise[len(noise) // 2 :])


def import_noise(out: Output, path: Path, rate: int) -> None:
    from pytwin.io.media import read_sound

    sound = read_sound(path)
    noise = resample(sound.samples.mean(axis=1), sound.rate, rate)
    if not (noise[: len(noise) // 2].any() and noise[len(noise) // 2 :].any()):
        raise InputError(f"{path}: half of the noise or more is silent")
    write_halves(out, noise)


def generate_noise(
    out: Output, kind: str, sentences: list[Path], seconds: float, rate: int, seed: int
) -> None:
    num_samples, rng = round(seconds * rate), seeded(seed, kind)
    if kind == "babble":
        noise = babble_noise(num_samples, [read_audio(path, rate) for path in sentences], rng)
    elif kind == "jet":
        noise = jet_like_noise(num_samples, rate, rng)
    else:
        noise = white_noise(num_samples, rng)
    write_halves(out, noise)


def mix(
    out: Output, wavs: dict[str, Path], name: str, noise: Path, snr: float, rate: int, seed: int
) -> None:
    samples = read_matrix(noise)
    for utterance, path in wavs.items():
        speech = read_audio(path, rate)
        # The SNR is no part of the seed, so that conditions differ in level alone.
        excerpt = draw_excerpt(samples, len(speech), seeded(seed, name, utterance))
        try:
            out.audio("wav", utterance, mix_at_snr(speech, excerpt, snr, rate), rate)
        except InputError as error:
            raise InputError(f"{utterance} in {name}: {error}") from None


def find_noises(noise_dir: Path) -> dict[str, Path]:
    noises: dict[str, Path] = {}
    for path in sorted(noise_dir.iterdir()):
        if path.suffix.lower() in AUDIO_SUFFIXES.split() and not path.name.startswith("."):
            name = "_".join(path.stem.split())
            if name == "clean" or not name.isprintable():
                raise InputError(f"{path}: a noise can't have this name; rename the file")
            if noises.setdefault(name, path) != path:
                raise InputError(f"{path} and {noises[name].name} have the same name; rename one")
    if not noises:
        raise InputError(f"{noise_dir}: holds no audio file ({AUDIO_SUFFIXES})")
    return noises


def chosen(step: Step, names: Iterable[str], wanted: tuple[str, ...]) -> list[str]:
    names = list(names)
    kept = [name for name in names if not wanted or name.lower() in map(str.lower, wanted)]
    if not kept:
        raise InputError(f"mixing.conf: --noises names none of the noises: {' '.join(names)}")
    if kept != names:
        step.say(f"--noises in mixing.conf keeps {' '.join(kept)}, out of {' '.join(names)}")
    return kept


def prepare_noises(
    step: Step, data: Path, noise_dir: Path | None, rate: int, options: MixingOptions
) -> dict[str, dict[str, Path]]:
    """The folder of each noise's halves, by noise and then by speaker ("" for any)."""
    folders: dict[str, dict[str, Path]] = {}
    if noise_dir:
        recordings = find_noises(noise_dir)
        for name in chosen(step, recordings, options.noises):
            job = step.add(import_noise, Shard(), path=recordings[name], rate=rate)
            folders[name] = {"": job.at(NOISE_DIR / "recorded" / name).output}
    else:
        for kind in chosen(step, GENERATED, options.noises):
            name = GENERATED[kind]
            # Babble from other speakers would tie each one's results to the choice of --speakers.
            for shard in step.speakers(data / "train") if kind == "babble" else [Shard()]:
                wavs = list(shard.wavs().values()) if shard.speaker else []
                job = step.add(
                    generate_noise,
                    shard,
                    kind=kind,
                    sentences=wavs[:: len(wavs) // (options.babble_sentences + 1) + 1],
                    seconds=options.generated_seconds,
                    rate=rate,
                    seed=options.seed,
                ).at(NOISE_DIR / "generated" / name / shard.speaker)
                folders.setdefault(name, {})[shard.speaker] = job.output
    step.run()
    return folders


def main(step: Step, data: Path, *, noise_dir: Path | None = None, snrs: str | None = None) -> None:
    rate = step.conf.load("framing", Framing).sample_rate
    options = step.conf.load("mixing", MixingOptions)
    if snrs:
        options = replace(options, snrs=parse_value(snrs, tuple[float, ...]))
    noises = prepare_noises(step, data, noise_dir, rate, options)

    parts = {"test": data / "test_clean"} | ({"dev": data / "dev"} if options.noisy_dev else {})
    clean_sets = {}
    for part, clean in parts.items():
        shards = step.shards([clean])
        for (name, folders), snr in product(noises.items(), dict.fromkeys(options.snrs)):
            noisy = data / noisy_set_name(part, name, snr)
            clean_sets[noisy] = clean
            for shard in shards:
                step.add(
                    mix,
                    replace(shard, set=noisy.name),
                    wavs=shard.wavs(),
                    name=name,
                    noise=(folders.get(shard.speaker) or folders[""]) / f"{part}.vec",
                    snr=snr,
                    rate=rate,
                    seed=options.seed,
                ).into(noisy)
    step.run()

    for noisy, clean in clean_sets.items():
        with step.writing(noisy) as drafts:
            for table in SHARED_TABLES:
                if (clean / table).exists():
                    shutil.copyfile(clean / table, drafts / table)


if __name__ == "__main__":
    run_alone(main)
