"""report.html: one file, with its pictures and sounds inside and no script."""

import base64
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import matplotlib.image
import numpy as np
import soundfile

from pytwin.arrays import Floats, Pixels
from pytwin.dsp.stft import Framing
from pytwin.io.audio import read_audio
from pytwin.io.text import read_table, read_transcripts
from pytwin.metrics.accuracy import aligned_words
from pytwin.report import pictures, plots
from pytwin.report.examples import Example
from pytwin.report.options import ReportOptions
from pytwin.report.scores import METRICS, SHOWN_METRICS, Scoreboard, in_order
from pytwin.video.lips import LipOptions

_MOUTHS = 16


@dataclass(frozen=True)
class Panel:
    """One version of a sentence. The picture and the sound are data URLs."""

    system: str
    scores: str
    spectrogram: str
    sound: str


@dataclass(frozen=True)
class ShownExample:
    example: Example
    duration: float
    panels: list[Panel]
    mouths: str | None
    recognised: dict[str, list[tuple[str, str]]]


def render(**content: object) -> str:
    """Fill in the template beside this file."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("template.html").render(content, range_db=pictures.RANGE_DB)


def snr_curves(board: Scoreboard, options: ReportOptions) -> dict[str, str]:
    """A chart for each metric, by title."""
    metrics = [metric for metric in SHOWN_METRICS if board.noisy and board.systems(metric)]
    charts = {METRICS[m].title: plots.against_snr(board, m, options) for m in metrics}
    return {title: _url("image/svg+xml", chart) for title, chart in charts.items()}


def training_curves(likelihoods: Mapping[str, Path]) -> str | None:
    """A chart of each speaker's table of `hmm-set value...`."""
    curves: dict[str, dict[str, list[float]]] = {}
    for speaker, path in likelihoods.items():
        for name, values in read_table(path, allow_empty=True).items():
            curves.setdefault(name, {})[speaker] = [float(value) for value in values.split()]
    return _url("image/svg+xml", plots.against_pass(curves)) if curves else None


def frequent_confusions(
    text: Path, hypotheses: Mapping[str, Sequence[Path]], count: int
) -> dict[str, list[tuple[tuple[str, str], int]]]:
    """Each system's most frequent (said, recognised) pairs over all conditions."""
    references = read_transcripts(text)
    confusions = {}
    for system in in_order(hypotheses):
        pairs: Counter[tuple[str, str]] = Counter()
        for found in map(read_transcripts, hypotheses[system]):
            for utterance, words in references.items():
                if found[utterance] != words:
                    pairs.update(p for p in aligned_words(words, found[utterance]) if p[0] != p[1])
        confusions[system] = pairs.most_common(count)
    return confusions


def show_example(
    example: Example, board: Scoreboard, framing: Framing, lips: LipOptions
) -> ShownExample:
    """All versions share one colour scale and one playback gain, so that they compare fairly."""
    rate = framing.sample_rate
    paths = {"clean": example.clean, **example.processed}
    signals = {system: read_audio(path, rate) for system, path in paths.items()}
    levels = {name: pictures.spectrogram_db(signal, framing) for name, signal in signals.items()}
    top = float(levels["clean"].max())
    gain = 0.9 / max(1e-4, *(float(np.abs(signal).max()) for signal in signals.values()))
    panels = [
        Panel(
            system,
            _scores_in_words(board, example, system),
            _image(levels[system].T[::-1], top - pictures.RANGE_DB, top, pictures.COLOUR_MAP),
            _sound(gain * signal, rate),
        )
        for system, signal in signals.items()
    ]
    duration = len(signals["clean"]) / rate
    strip = pictures.mouth_strip(example.video, lips, duration, _MOUTHS) if example.video else None
    mouths = None if strip is None else _image(strip, strip.min(), strip.max(), "gray")
    recognised = {s: aligned_words(example.words, found) for s, found in example.recognised.items()}
    return ShownExample(example, duration, panels, mouths, recognised)


def _scores_in_words(board: Scoreboard, example: Example, system: str) -> str:
    index = board.utterances.index(example.utterance)
    parts = []
    for metric, title in (("pesq", "PESQ"), ("stoi", "STOI")):
        score = board.pooled(metric, system, [example.condition])
        if score and score.weights[index]:
            parts.append(f"{title} {score.sums[index]:.2f}")
    return ", ".join(parts)


def _image(values: Floats | Pixels, low: float, high: float, colour_map: str) -> str:
    buffer = io.BytesIO()
    matplotlib.image.imsave(
        buffer, values, low, high, colour_map, format="jpeg", pil_kwargs={"quality": 92}
    )
    return _url("image/jpeg", buffer.getvalue())


def _sound(signal: Floats, rate: int) -> str:
    buffer = io.BytesIO()
    soundfile.write(buffer, signal, rate, "PCM_16", format="WAV")
    return _url("audio/wav", buffer.getvalue())


def _url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
