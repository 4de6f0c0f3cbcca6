from collections.abc import Sequence
from typing import Any

import numpy as np
from pyomo.contrib.solver.common.util import NoDualsError
from scipy.sparse.linalg import splu

from qrcuda._jacobian import linearize
from qrcuda.pyomo._rows import Row
from qrcuda.pyomo._system import System


def find_duals(system: System, rows: Sequence[Row], objective: Row) -> dict[Any, float]:
    """Solves the transposed Jacobian for the objective's gradient. Other rows have a dual of 0."""
    slopes = linearize(system.host, system.equations_of([*rows, objective]))
    is_objective = np.array(slopes.equations) == system.equations_of([objective])[0]
    gradient = slopes.matrix[np.flatnonzero(is_objective)].toarray().ravel()
    if not gradient.any():
        return {}
    binding = np.flatnonzero(~is_objective & (np.diff(slopes.matrix.indptr) > 0))
    if len(binding) != len(gradient):
        raise NoDualsError("The duals are not unique, as some equations are redundant.")
    try:
        duals = splu(slopes.matrix[binding].T.tocsc()).solve(gradient)
    except RuntimeError:
        duals = np.array([np.nan])
    if not np.isfinite(duals).all():
        raise NoDualsError("There are no duals, as the Jacobian is singular at the solution.")
    constraints = (system.rows[slopes.equations[k]].component for k in binding)
    return dict(zip(constraints, duals.tolist(), strict=True))
