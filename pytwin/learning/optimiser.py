"""Gradient steps: orthogonalised momentum (Muon) for matrices, Adam for biases."""

import numpy as np

from pytwin.arrays import Floats
from pytwin.learning.network import Network

_MOMENTUM = 0.9
_SQUARE_DECAY = 0.99
# Jordan et al.'s quintic, which drives all singular values of a matrix towards one.
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
_NEWTON_SCHULZ_STEPS = 4
_UPDATE_RMS = 0.2  # about that of an Adam step, so that one learning rate serves both


class Optimiser:
    """Changes the network's parameters in place."""

    def __init__(self, network: Network, weight_decay: float) -> None:
        self._parameters = network.parameters
        self._weight_decay = weight_decay
        self._velocities = [np.zeros_like(parameter) for parameter in self._parameters]
        self._squares = [np.zeros_like(parameter) for parameter in self._parameters]
        self._steps = 0

    def step(self, gradients: list[Floats], rate: float) -> None:
        self._steps += 1
        state = zip(self._parameters, gradients, self._velocities, self._squares, strict=True)
        for parameter, gradient, velocity, square in state:
            velocity += (1 - _MOMENTUM) * (gradient - velocity)
            if parameter.ndim == 2:
                parameter *= 1 - rate * self._weight_decay
                direction = _orthogonalise(velocity + (1 - _MOMENTUM) * (gradient - velocity))
                parameter -= rate * _UPDATE_RMS * max(parameter.shape) ** 0.5 * direction
            else:
                square += (1 - _SQUARE_DECAY) * (gradient**2 - square)
                spread = np.sqrt(square / (1 - _SQUARE_DECAY**self._steps))
                parameter -= rate * velocity / (spread + 1e-12)


def _orthogonalise(matrix: Floats) -> Floats:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (np.linalg.norm(matrix) + 1e-20)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * (gram @ gram)) @ matrix
    return matrix
