"""Array types used in signatures. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
