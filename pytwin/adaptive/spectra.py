"""The synthesis side of the default twin HMM: a mixture of power spectra in each state."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.fastmath import log32
from pytwin.hmm.topology import Topology
from pytwin.jit import vector_kernel

_FRAMES_KEPT = 40  # for each spectrum of a state, which bounds the memory of training
_KMEANS_PASSES = 8
_COMPRESSION = 0.15  # the exponent on power under which spectra are clustered
_MIN_POSTERIOR = 0.02
_MIN_SHARE = 0.003


@dataclass(frozen=True)
class SpectrumMixtures:
    """Each spectrum is the variance of a zero-mean complex Gaussian, at a speech level of one."""

    weights: Floats  # (states, components); zero where a state had too few frames
    spectra: Floats  # (states, components, bins)

    @staticmethod
    def of_states(
        aligned: Iterable[tuple[Floats, Ints]],
        topology: Topology,
        components: int,
        rng: np.random.Generator,
    ) -> "SpectrumMixtures":
        """k-means in each state, over pairs of (frames, bins) powers and (frames,) states."""
        samples = _sample_states(aligned, topology.num_states, _FRAMES_KEPT * components, rng)
        anything = np.concatenate([frames[:1] for frames in samples])

        def frames_of(state: int) -> Floats:
            """A word that was never seen borrows the same phone from others."""
            if len(samples[state]):
                return samples[state]
            kin = np.flatnonzero(topology.phone_parts == topology.phone_parts[state])
            borrowed = np.concatenate([samples[other] for other in kin])
            return borrowed if len(borrowed) else anything

        return _fit(map(frames_of, range(topology.num_states)), components, rng)

    @staticmethod
    def of_background(
        powers: Iterable[Floats], states: int, components: int, rng: np.random.Generator
    ) -> "SpectrumMixtures":
        """One large mixture of any speech, dealt out to `states` states."""
        unaligned = ((frames, np.zeros(len(frames), np.int64)) for frames in powers)
        samples = _sample_states(unaligned, 1, _FRAMES_KEPT * states * components, rng)
        whole = _fit(samples, states * components, rng)
        return SpectrumMixtures(
            states * whole.weights.reshape(states, -1),
            whole.spectra.reshape(states, components, -1),
        )

    @property
    def means(self) -> Floats:
        """Each state's mean power, (states, bins)."""
        return np.asarray(np.einsum("sk,skf->sf", self.weights, self.spectra))

    def __add__(self, other: "SpectrumMixtures") -> "SpectrumMixtures":
        return SpectrumMixtures(
            np.vstack([self.weights, other.weights]), np.vstack([self.spectra, other.spectra])
        )

    def estimate(
        self, noisy: Floats, noise: Floats, level: float, posteriors: Floats, sharpness: float
    ) -> tuple[Floats, Floats]:
        """Weigh each spectrum L by its state's posterior and its likelihood in this noise.

        A bin of `noisy` has the variance level L + noise; both powers are (frames, bins), and the
        posteriors (frames, states). Bins are far from independent, so their mean log-likelihood
        counts only `sharpness` times. Returns the posterior mean of the Wiener gain, (frames,
        bins), and the Itakura-Saito divergence a bin under the best spectrum, (frames,).
        """
        return _estimate(
            noisy, noise, np.float32(level), posteriors, self.weights, self.spectra, sharpness
        )


def _fit(samples: Iterable[Floats], components: int, rng: np.random.Generator) -> SpectrumMixtures:
    weights, spectra = [], []
    for frames in samples:
        members = _cluster(frames**_COMPRESSION, components, rng)
        members = np.pad(members, ((0, components - len(members)), (0, 0)))
        weights.append(members.mean(axis=1))
        spectra.append(members @ frames / np.maximum(members.sum(axis=1, keepdims=True), 1))
    return SpectrumMixtures(np.array(weights), np.array(spectra))


def _sample_states(
    aligned: Iterable[tuple[Floats, Ints]], num_states: int, size: int, rng: np.random.Generator
) -> list[Floats]:
    """Up to `size` frames of each state, by reservoir sampling."""
    seen, kept = np.zeros(num_states, np.int64), np.empty((num_states, size, 0), np.float32)
    for powers, states in aligned:
        if not kept.size:
            kept = np.empty((num_states, size, powers.shape[1]), np.float32)
        for frame, state, draw in zip(
            powers, states.tolist(), rng.random(len(states)), strict=True
        ):
            slot = seen[state] if seen[state] < size else int(draw * (seen[state] + 1))
            seen[state] += 1
            if slot < size:
                kept[state, slot] = frame
    return [frames[:count] for frames, count in zip(kept, seen, strict=True)]


def _cluster(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """The memberships, (clusters, points), of at most `count` clusters."""
    centres = points[rng.permutation(len(points))[: min(count, 1 + len(points) // 4)]]
    for _ in range(_KMEANS_PASSES):
        nearest = np.argmax(points @ centres.T - np.sum(centres**2, axis=1) / 2, axis=1)
        members = (np.unique(nearest)[:, None] == nearest).astype(np.float32)
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return members


@vector_kernel
def _estimate(
    noisy: Floats,
    noise: Floats,
    level: np.float32,
    posteriors: Floats,
    weights: Floats,
    spectra: Floats,
    sharpness: float,
) -> tuple[Floats, Floats]:
    frames, bins = noisy.shape
    gain, misfit = np.zeros((frames, bins), np.float32), np.empty(frames, np.float32)
    capacity = (int(1 / _MIN_POSTERIOR) + 1) * weights.shape[1]
    gains, scores = np.empty((capacity, bins), np.float32), np.empty(capacity)
    for t in range(frames):
        count, least_cost = 0, np.inf
        threshold = min(_MIN_POSTERIOR, posteriors[t].max())
        for state in range(len(weights)):
            if posteriors[t, state] < threshold:
                continue
            for k in range(weights.shape[1]):
                if weights[state, k] > 0 and count < capacity:
                    cost = np.float32(0)
                    for f in range(bins):
                        speech = level * spectra[state, k, f]
                        precision = np.float32(1) / (speech + noise[t, f])
                        gains[count, f] = speech * precision
                        ratio = noisy[t, f] * precision
                        cost += ratio - log32(ratio)
                    prior = posteriors[t, state] * weights[state, k]
                    scores[count] = np.log(prior) - sharpness * cost / bins
                    least_cost = min(least_cost, cost / bins)
                    count += 1
        shares = np.exp(scores[:count] - scores[:count].max())
        shares /= shares.sum()
        for index in range(count):
            share = np.float32(shares[index])
            if share > _MIN_SHARE:
                for f in range(bins):
                    gain[t, f] += share * gains[index, f]
        misfit[t] = least_cost - 1
    return gain, misfit
