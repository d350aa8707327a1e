"""Training a network on crops of sentences that are made up as they are needed.

Training goes in rounds, so that it spreads over cores: in each, several copies of the network
learn from different sentences, and the next round starts from their average.
"""

import logging
import re
from collections import deque
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from pytwin.arrays import Floats
from pytwin.errors import InputError
from pytwin.learning.network import Network
from pytwin.learning.optimiser import Optimiser

logger = logging.getLogger(__name__)

_POOL_FRAMES = 30_000  # bounds the memory, whatever the corpus
_WARM_UP_UPDATES = 10
_LOG_INTERVAL = 50

Sentence = TypeVar("Sentence", bound=Sized)
# From a network's outputs to the loss and its slope.
Loss = Callable[[Floats], tuple[float, Floats]]


@dataclass(frozen=True)
class NetworkOptions:
    width: int
    blocks: tuple[str, ...]  # "t4": taps four frames apart; "f2": two bands apart
    rounds: int
    copies: int
    sentences: int
    updates: int
    batch: int
    crop_frames: int
    learning_rate: float
    weight_decay: float

    def __post_init__(self) -> None:
        if not all(re.fullmatch("[tf][1-9][0-9]*", block) for block in self.blocks):
            raise InputError("each of --blocks must be t or f and a step, such as t4")
        sizes = self.width, self.rounds, self.copies, self.sentences, self.updates, self.batch
        if min(*sizes, self.crop_frames) < 1 or self.learning_rate <= 0 or self.weight_decay < 0:
            raise InputError("a network's sizes, counts and --learning-rate must be positive")

    def network(self, inputs: int, outputs: int, places: int) -> Network:
        """The untrained network, which is the same for all copies."""
        steps = [(int(b[1:]), 0) if b[0] == "t" else (0, int(b[1:])) for b in self.blocks]
        return Network.random(
            (inputs, self.width, outputs), places, steps, np.random.default_rng(0)
        )


@dataclass(frozen=True)
class Turn:
    """One copy's part of a round."""

    round: int
    rng: np.random.Generator


def fit(
    network: Network,
    make_sentence: Callable[[], Sentence],
    make_batch: Callable[[Sequence[Sentence]], Sequence[tuple[Floats, Loss]]],
    options: NetworkOptions,
    turn: Turn,
) -> None:
    """Train in place for one round. A sentence's length is its number of frames.

    Each update draws from a pool of the latest sentences, which `make_batch` turns into input
    grids with their losses.
    """
    optimiser = Optimiser(network, options.weight_decay)
    pool: deque[Sentence] = deque()
    made, losses = 0, []
    for update in range(options.updates):
        progress = update / options.updates
        while made < options.sentences * (0.15 + 0.85 * progress):
            pool.append(make_sentence())
            made += 1
            while sum(map(len, pool)) > _POOL_FRAMES + len(pool[0]):
                pool.popleft()
        gradients: list[Floats] = []
        for grid, loss in make_batch(
            [pool[i] for i in turn.rng.integers(len(pool), size=options.batch)]
        ):
            tape: list[Floats] = []
            value, slope = loss(network(grid, tape))
            new = network.gradients(tape, slope)
            gradients = list(map(np.add, gradients, new)) if gradients else new
            losses.append(value)
        remaining = 1 - (turn.round + progress) / options.rounds
        schedule = min(1, 1.5 * remaining) * min(1, (update + 1) / _WARM_UP_UPDATES)
        optimiser.step(gradients, options.learning_rate * schedule)
        if (update + 1) % _LOG_INTERVAL == 0:
            logger.info("update %d: loss %.4f", update + 1, np.mean(losses))
            losses.clear()
