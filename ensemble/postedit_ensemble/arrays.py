"""Names for the array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Int8s = NDArray[np.int8]
Bytes = NDArray[np.uint8]
