"""Stage 0 for any corpus: import the audio, list what is unusable, and divide the rest."""

import hashlib
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pytwin.arrays import Floats
from pytwin.dsp.conditioning import Conditioning
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.hmm.language import Language
from pytwin.io.datadir import Source, group_by_speaker, write_data_dir
from pytwin.io.lang import write_language
from pytwin.io.text import TimedWord, read_keys, write_table
from pytwin.recipe.output import Output
from pytwin.recipe.step import Step

_OVERRUN = 0.1  # seconds by which a word or a segment may outlast its audio
_SILENT_PEAK = 2.0**-14


@dataclass(frozen=True)
class SetOptions:
    """conf/sets.conf"""

    test_share: float
    dev_share: float
    min_seconds: float
    max_seconds: float

    def __post_init__(self) -> None:
        if not (0 < self.test_share < 1 and 0 < self.dev_share < 1):
            raise InputError("--test-share and --dev-share must be between 0 and 1")
        if not 0 < self.min_seconds < self.max_seconds:
            raise InputError("--min-seconds must be above 0 and below --max-seconds")


@dataclass(frozen=True)
class Utterance:
    speaker: str
    words: tuple[str, ...]
    audio: Source
    video: Source | None
    word_times: Sequence[TimedWord]  # empty if unknown


def chosen_speakers(typed: str | None, present: Collection[str], corpus: Path) -> set[str]:
    """The speakers that --speakers names, in any letter case; all if it names none."""
    folded = {speaker.lower(): speaker for speaker in present}
    chosen = set()
    for name in (typed or "").replace(",", " ").split():
        if name not in present and name.lower() not in folded:
            known = " ".join(sorted(present)[:40])
            raise InputError(f"--speakers: {corpus} has no speaker {name}, only {known}")
        chosen.add(name if name in present else folded[name.lower()])
    return chosen or set(present)


def import_corpus(
    step: Step,
    utterances: Mapping[str, Utterance],
    language: Language,
    test_list: Path | None,
    data_root: Path,
) -> None:
    """Write train, dev, test_clean, lang and the list `skipped` under `data_root`."""
    options = step.conf.load("sets", SetOptions)
    listed = None if test_list is None else _listed(step, test_list, utterances)
    wavs, skipped = _import_audio(step, utterances, options, data_root / "local/audio")
    if not wavs:
        key = min(skipped)
        raise InputError(f"none of the {len(skipped)} utterances is usable; {key}: {skipped[key]}")
    with step.writing(data_root) as drafts:
        write_table(drafts / "skipped", skipped)
        write_language(drafts / "lang", language)
    if skipped:
        step.say(f"{len(skipped)} unusable utterances are left out; see {data_root / 'skipped'}")
    usable = group_by_speaker({key: utterances[key].speaker for key in wavs})
    for name, keys in divide(usable, listed, options).items():
        with step.writing(data_root / name) as drafts:
            _write_set(drafts, {key: utterances[key] for key in keys}, wavs)
        step.say(f"{data_root / name}: {len(keys)} utterances")


def divide(
    spk2utt: Mapping[str, Sequence[str]], listed: Collection[str] | None, options: SetOptions
) -> dict[str, list[str]]:
    """The utterances of each set. One speaker's sets do not depend on the other speakers."""
    sets: dict[str, list[str]] = {"train": [], "dev": [], "test_clean": []}
    for speaker, keys in spk2utt.items():
        shuffled = sorted(keys, key=lambda key: hashlib.sha256(key.encode()).digest())
        drawn = shuffled[: max(1, round(options.test_share * len(keys)))]
        test = {key for key in keys if key in listed} if listed is not None else set(drawn)
        rest = [key for key in shuffled if key not in test]
        num_dev = max(1, round(options.dev_share * len(rest)))
        if len(rest) <= num_dev:
            raise InputError(
                f"speaker {speaker} has {len(rest)} usable utterance(s) outside the test set, too "
                "few for train and dev; add some, or leave the speaker out with --speakers"
            )
        sets["train"] += rest[num_dev:]
        sets["dev"] += rest[:num_dev]
        sets["test_clean"] += sorted(test)
    if not sets["test_clean"]:
        raise InputError("--test-list names no usable utterance")
    return sets


def _listed(step: Step, test_list: Path, known: Collection[str]) -> set[str]:
    folded = {key.lower(): key for key in known}
    keys = {key if key in known else folded.get(key.lower(), key) for key in read_keys(test_list)}
    unknown = sorted(key for key in keys if key not in known)
    if len(unknown) == len(keys):
        raise InputError(f"{test_list}: names no utterance of the corpus, such as {min(known)}")
    if unknown:
        step.say(
            f"{test_list}: ignoring {len(unknown)} id(s) not in this run, such as {unknown[0]}"
        )
    return keys


def _import_audio(
    step: Step, utterances: Mapping[str, Utterance], options: SetOptions, folder: Path
) -> tuple[dict[str, str], dict[str, str]]:
    """The imported files, and the reason for each utterance that has none."""
    rate = step.conf.load("framing", Framing).sample_rate
    conditioning = step.conf.load("import", Conditioning)
    spk2utt = group_by_speaker({key: item.speaker for key, item in utterances.items()})
    jobs = []
    for shard in (s for speaker, keys in spk2utt.items() for s in step.split(speaker, "", keys)):
        picked = shard.pick(utterances)
        job = step.add(
            import_audio,
            shard,
            sources={key: item.audio for key, item in picked.items()},
            spoken_until={k: u.word_times[-1].end for k, u in picked.items() if u.word_times},
            rate=rate,
            conditioning=conditioning,
            limits=(options.min_seconds, options.max_seconds),
            # Only commands need it, and naming it otherwise would tie the job to a place.
            origin=str(step.origin) if _has_commands(picked.values()) else None,
        )
        jobs.append(job.at(folder / shard.speaker / str(shard.index)))
    step.run()
    wavs = {key: path for job in jobs for key, path in job.table("wav.scp").items()}
    return wavs, {key: reason for job in jobs for key, reason in job.table("skipped").items()}


def import_audio(
    out: Output,
    sources: dict[str, Source],
    spoken_until: dict[str, float],
    rate: int,
    conditioning: Conditioning,
    limits: tuple[float, float],
    origin: str | None,
) -> None:
    """The job: write each usable utterance as a plain file, and list the others."""
    # Segments of one recording usually follow each other, so it is decoded once.
    recording = lru_cache(maxsize=1)(lambda location: _read_recording(location, rate, origin))
    for key, source in sources.items():
        try:
            whole = recording(source.location)
            signal = whole[round(source.start * rate) : source.end and round(source.end * rate)]
            needed = max(spoken_until.get(key, 0), (source.end or 0) - source.start)
            _check_length(len(signal) / rate, needed, *limits)
            signal = conditioning.apply(signal, rate)
            if abs(signal).max() < _SILENT_PEAK:
                raise InputError("the audio is silent")
        except InputError as error:
            print(f"{key}: {error}")
            out.row("skipped", key, str(error).removeprefix(f"{source.location}: "))
        else:
            out.audio("wav", key, signal, rate)


def _read_recording(location: Path | str, rate: int, origin: str | None) -> Floats:
    from pytwin.io.media import read_mono

    if isinstance(location, Path):
        return read_mono(location, rate)
    # Kaldi's convention: a wav.scp entry that ends in | is a command of the user's own.
    shell = ["bash", "-o", "pipefail", "-c", location]
    result = subprocess.run(shell, cwd=origin, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        # Not a reason to skip: a missing program is put right without any input changing.
        complaint = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(f"wav.scp: '{location} |' failed with code {result.returncode}: {complaint}")
    return read_mono(Path("the output of its command"), rate, result.stdout)


def _check_length(seconds: float, needed: float, shortest: float, longest: float) -> None:
    if seconds < needed - _OVERRUN:
        raise InputError(f"the audio ends early, after {seconds:.2f} s of {needed:.2f} s")
    if seconds < shortest:
        raise InputError(f"{seconds:.2f} s is below --min-seconds of sets.conf")
    if seconds > longest:
        raise InputError(
            f"{seconds:.0f} s is past --max-seconds of sets.conf; cut it with segments"
        )


def _has_commands(utterances: Iterable[Utterance]) -> bool:
    return any(isinstance(utterance.audio.location, str) for utterance in utterances)


def _write_set(folder: Path, utterances: Mapping[str, Utterance], wavs: Mapping[str, str]) -> None:
    videos = {key: item.video for key, item in utterances.items() if item.video}
    tables: dict[str, Mapping[str, object]] = {
        "wav.scp": wavs,
        "video.scp": {key: video.location for key, video in videos.items()},
    }
    if spans := {k: f"{v.start} {v.end or -1}" for k, v in videos.items() if v.start or v.end}:
        tables["video_spans"] = spans
    write_data_dir(
        folder,
        {key: item.speaker for key, item in utterances.items()},
        {key: item.words for key, item in utterances.items()},
        tables,
        {key: item.word_times for key, item in utterances.items() if item.word_times},
    )
