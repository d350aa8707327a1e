"""Training sentences as they might be met in use: noisy, cut short, or in another voice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from pytwin.adaptive.disturbances import NoiseMaker, random_colour
from pytwin.arrays import Bools, Floats, Ints
from pytwin.dsp.stft import Framing, istft, power, stft
from pytwin.errors import InputError
from pytwin.hmm.topology import Topology
from pytwin.video.lips import Lips

_BABBLE_SENTENCES = 150
_CLEAN_SNR_DB = 30, 80
_STRANGER_SPEEDS = (0.75, 0.88), (1.12, 1.4), (1.4, 1.9)
_STRANGER_COLOUR_DB = 4.0
_TRIM_MARGIN_FRAMES = 10


@dataclass(frozen=True)
class RehearsalOptions:
    """conf/rehearsal.conf"""

    lowest_snr: float
    highest_snr: float
    clean_share: float
    trimmed_share: float
    stranger_share: float
    blind_share: float
    speechless_share: float
    speed_spread: float
    colour_spread_db: float

    def __post_init__(self) -> None:
        shares = self.clean_share, self.trimmed_share, self.stranger_share, self.blind_share
        if not all(0 <= share < 1 for share in (*shares, self.speechless_share, self.speed_spread)):
            raise InputError("the shares and --speed-spread must be at least 0 and below 1")
        if self.lowest_snr > self.highest_snr:
            raise InputError("--lowest-snr is above --highest-snr")


@dataclass(frozen=True)
class Sentence:
    audio: Floats
    lips: Lips
    states: Ints  # (frames,)


@dataclass(frozen=True)
class Take:
    """One rendering of training sentence `index`."""

    index: int
    clean: Floats
    noisy: Floats
    lips: Lips | None
    states: Ints  # (frames,); a stranger's speech has the state one past the topology's last
    speech: Bools  # (frames,)


class Rehearsal:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        topology: Topology,
        framing: Framing,
        options: RehearsalOptions,
        rng: np.random.Generator,
    ) -> None:
        self._sentences, self._topology, self._framing = sentences, topology, framing
        self._options, self._rng = options, rng
        chosen = rng.choice(len(sentences), min(_BABBLE_SENTENCES, 4 * len(sentences)))
        voices = [self._trim(sentences[index], 0).audio for index in chosen]
        self._noises = NoiseMaker(voices, framing, rng)

    def take(self, perturb: bool) -> Take:
        """A random sentence in a new noise. `perturb` also varies the speaker's own voice."""
        rng, options = self._rng, self._options
        index = int(rng.integers(len(self._sentences)))
        sentence = self._sentences[index]
        if rng.random() < options.trimmed_share:
            sentence = self._trim(sentence, int(rng.integers(_TRIM_MARGIN_FRAMES)))
        if rng.random() < options.stranger_share:
            sentence = self._stranger(sentence)
        elif perturb:
            speed = 1 + options.speed_spread * rng.uniform(-1, 1)
            sentence = self._alter(sentence, speed, options.colour_spread_db)

        audio, speech = sentence.audio, self._topology.is_speech(sentence.states)
        snrs = options.lowest_snr, options.highest_snr
        snr_db = rng.uniform(*(_CLEAN_SNR_DB if rng.random() < options.clean_share else snrs))
        speech_power = (
            power(stft(audio, self._framing)).mean(axis=1) @ speech / max(speech.sum(), 1)
        )
        noise = self._noise(len(audio), lone_voices=True)
        noisy = audio + noise * float(speech_power * 10 ** (-snr_db / 10)) ** 0.5
        lips = None if rng.random() < options.blind_share else sentence.lips
        return Take(index, audio, noisy, lips, sentence.states, speech)

    def listening_take(self) -> Take:
        """Some are noise alone, which would otherwise pass for faint speech."""
        take = self.take(perturb=True)
        if self._rng.random() >= self._options.speechless_share:
            return take
        noise = self._noise(len(take.clean), lone_voices=False)
        pause = np.bincount(take.states)[: self._topology.num_silence_states].argmax()
        states, speech = np.full_like(take.states, pause), np.zeros_like(take.speech)
        return Take(take.index, np.zeros_like(noise), noise, None, states, speech)

    def stranger(self) -> Sentence:
        """A random sentence that is not in the speaker's voice, or not in the grammar's words."""
        return self._stranger(self._sentences[int(self._rng.integers(len(self._sentences)))])

    def _noise(self, num_samples: int, lone_voices: bool) -> Floats:
        return istft(self._noises.spectrum(num_samples, lone_voices), self._framing, num_samples)

    def _stranger(self, sentence: Sentence) -> Sentence:
        rng = self._rng
        speed = rng.uniform(*_STRANGER_SPEEDS[rng.integers(len(_STRANGER_SPEEDS))])
        if rng.random() < 0.5:
            sentence = self._retime(sentence, sentence.audio[::-1], -1, len(sentence.audio))
            speed = rng.choice([speed, rng.uniform(0.9, 1.1)])
        sentence = self._alter(sentence, speed, _STRANGER_COLOUR_DB)
        speech = self._topology.is_speech(sentence.states)
        states = np.where(speech, self._topology.num_states, sentence.states)
        return Sentence(sentence.audio, sentence.lips, states)

    def _alter(self, sentence: Sentence, speed: float, colour_db: float) -> Sentence:
        audio = soxr.resample(sentence.audio, speed, 1, "LQ")
        colour = random_colour(self._rng, self._framing.num_bins, colour_db)
        audio = istft(stft(audio, self._framing) * colour, self._framing, len(audio))
        return self._retime(sentence, audio, speed, 0)

    def _trim(self, sentence: Sentence, margin: int) -> Sentence:
        frames = np.flatnonzero(self._topology.is_speech(sentence.states))
        if not len(frames):
            return sentence
        start = max(0, (frames[0] - margin) * self._framing.hop - self._framing.lead)
        end = (frames[-1] + margin + 1) * self._framing.hop
        return self._retime(sentence, sentence.audio[start:end], 1, start)

    def _retime(self, sentence: Sentence, audio: Floats, speed: float, start: int) -> Sentence:
        """Lips and states for `audio`, whose sample n is the sentence's `start + speed n`."""
        framing = self._framing
        times = start / framing.sample_rate + speed * framing.times(framing.num_frames(len(audio)))
        frames = np.rint((times - framing.times(1)[0]) * framing.frame_rate).astype(int)
        return Sentence(
            audio, sentence.lips.take(frames), sentence.states.take(frames, mode="clip")
        )
