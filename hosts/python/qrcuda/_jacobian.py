from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from qrcuda._core import Host


class Slopes(NamedTuple):
    """Equations at the present point, by the free variables that they use."""

    matrix: Any
    residuals: NDArray[np.float64]
    equations: list[int]
    variables: list[int]


def linearize(host: Host, equations: Sequence[int] | None = None) -> Slopes:
    """By default, the equations that a solve would use."""
    rows, residuals, slopes, columns, row_start = host.linearize(equations)
    fixed = np.array(host.fixed(), dtype=bool)
    whole = csr_array((slopes, columns, row_start), shape=(len(rows), len(fixed)))
    unknowns = np.unique(columns[~fixed[columns]])
    return Slopes(whole[:, unknowns], residuals, rows, unknowns.tolist())
