"""Names for array types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Numbers: TypeAlias = float | Array
Random: TypeAlias = "np.random.Generator"

TINY = float(np.finfo(np.float32).tiny)  # keeps 0/0 at 0
