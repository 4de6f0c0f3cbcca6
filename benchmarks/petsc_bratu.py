#!/usr/bin/env python3
"""Times PETSc's SNES on Bratu's equation, on a square or a cube. It also runs under mpirun."""

import argparse
import time
from typing import Any

import numpy as np
from petsc4py import PETSc


def make_laplacian(side: int, dimensions: int) -> Any:
    size = side**dimensions
    rows = np.arange(*PETSc.Vec().createMPI(size).getOwnershipRange(), dtype=PETSc.IntType)
    strides = [side**axis for axis in range(dimensions)]
    steps = [(stride, -1) for stride in reversed(strides)] + [(1, 0)] + [(s, 1) for s in strides]
    places = np.column_stack([rows // stride % side + step for stride, step in steps])
    is_inside = (places >= 0) & (places < side)
    columns = np.column_stack([rows + stride * step for stride, step in steps])
    values = np.broadcast_to([-1.0 if step else 2 * dimensions for _, step in steps], columns.shape)
    starts = np.concatenate([[0], is_inside.sum(axis=1).cumsum()]).astype(PETSc.IntType)
    return PETSc.Mat().createAIJ(size, csr=(starts, columns[is_inside], values[is_inside]))


def make_solver(laplacian: Any, source: float, preconditioner: str) -> Any:
    heat = laplacian.createVecLeft()

    def residuals(snes: Any, u: Any, f: Any) -> None:
        heat.array = -source * np.exp(u.array_r)
        laplacian.multAdd(u, heat, f)

    def jacobian(snes: Any, u: Any, matrix: Any, same: Any) -> None:
        heat.array = -source * np.exp(u.array_r)
        laplacian.copy(matrix, PETSc.Mat.Structure.SAME_NONZERO_PATTERN)
        matrix.setDiagonal(heat, PETSc.InsertMode.ADD_VALUES)

    settings = {"ksp_type": "cg", "pc_type": preconditioner, "ksp_rtol": 1e-3}
    settings |= {"snes_lag_preconditioner": -2, "snes_rtol": 1e-9}  # One set-up serves throughout.
    for key, value in settings.items():
        if not PETSc.Options().hasName(key):  # $PETSC_OPTIONS has the last word.
            PETSc.Options()[key] = value
    snes = PETSc.SNES().create()
    snes.setFunction(residuals, laplacian.createVecLeft())
    snes.setJacobian(jacobian, laplacian.duplicate(copy=True))
    snes.setFromOptions()
    return snes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dimensions", type=int, choices=[2, 3])
    parser.add_argument("side", type=int, help="interior points along each axis")
    parser.add_argument("rate", type=float)
    parser.add_argument("--preconditioner", default="hypre", help="or gamg, sor, jacobi...")
    options = parser.parse_args()
    laplacian = make_laplacian(options.side, options.dimensions)
    snes = make_solver(laplacian, options.rate / (options.side + 1) ** 2, options.preconditioner)
    u = laplacian.createVecRight()
    start = time.perf_counter()
    snes.solve(None, u)
    seconds = time.perf_counter() - start
    outcome = "converged" if snes.getConvergedReason() > 0 else "NOT converged"
    PETSc.Sys.Print(f"{outcome} in {seconds:.3f} s; the largest value is {u.max()[1]:.8f}")


if __name__ == "__main__":
    main()
