"""One walk over a block, for all that a solve needs of it."""

import math
from typing import Any

from pyomo.core import Block, Constraint, Objective, Suffix, Var
from pyomo.core.base.block import BlockData
from pyomo.core.base.component import ActiveComponent
from pyomo.core.base.piecewise import PiecewiseData

from qrcuda.pyomo._switches import is_condition


def _members(component: Any) -> Any:
    """Pyomo's `values()` puts them in the order of their index, which takes longer than a solve."""
    members = getattr(component, "_data", None)
    return members.values() if type(members) is dict else component.values()


class Contents:
    """What is active in a block, or in each block of an indexed one."""

    def __init__(self, model: Any) -> None:
        self.constraints: list[Any] = []  # Also each Complementarity and Piecewise.
        self.objectives: list[Any] = []
        self.suffixes: list[Any] = []  # Outer ones first.
        self.unsupported = ""
        if not isinstance(model, BlockData | Block):
            raise TypeError(f"qrcuda solves a Pyomo model or block, not a {type(model).__name__}")
        if not model.is_constructed():
            raise RuntimeError(f"{model.name} is abstract; solve its create_instance()")
        self._block = model
        roots = list(model.values()) if model.is_indexed() else [model]
        if roots and not any(root.active for root in roots):
            self.unsupported = (
                f"{model.name} is deactivated, so it has nothing to solve. Activate it."
            )
        for block in (block for root in roots for block in root.block_data_objects(active=True)):
            if isinstance(block, PiecewiseData):  # Its own rows are for integer solvers.
                self.constraints.append(block)
                continue
            for ctype in block.collect_ctypes(descend_into=False):
                if ctype is not Block and issubclass(ctype, ActiveComponent):
                    self._add(block, ctype)
        # A Reference shows the same constraint again.
        self.constraints = list({id(c): c for c in self.constraints}.values())

    def _add(self, block: Any, ctype: type) -> None:
        components = block.component_map(ctype, active=True).values()
        if ctype is Suffix:
            self.suffixes += components
            return
        active = [data for component in components for data in _members(component) if data.active]
        if ctype is Constraint or is_condition(ctype):
            self.constraints += active
        elif ctype is Objective:
            self.objectives += active
        elif active:
            self.unsupported = (
                f"{active[0].name} is an active {ctype.__name__}, which qrcuda does not solve. "
                "Apply the transformation that turns it into equations, or deactivate it."
            )

    def model(self) -> Any:
        """The model that the constraints belong to. A block may have only borrowed them."""
        owner = self.constraints[0].model() if self.constraints else None
        return self._block if owner is None else owner

    def nominals(self) -> dict[int, float]:
        """By the identity of a variable or constraint: 1 over its scaling factor."""
        factors: dict[int, Any] = {}
        scalings = [
            s for s in self.suffixes if s.local_name == "scaling_factor" and s.export_enabled()
        ]
        for suffix in scalings:
            if None in suffix:  # The default for its block.
                parts = suffix.parent_block().component_data_objects((Var, Constraint))
                factors.update((id(data), suffix[None]) for data in parts)
        for suffix in reversed(scalings):
            for key, factor in suffix.items():
                if key is not None and key.is_indexed():
                    factors.update((id(data), factor) for data in key.values())
            factors.update((id(key), factor) for key, factor in suffix.items())
        return {key: 1 / abs(f) for key, f in factors.items() if f and math.isfinite(f)}

    def imported(self, name: str) -> Any:
        """The outermost suffix of that name that the solver is to fill, or None."""
        return next((s for s in self.suffixes if s.local_name == name and s.import_enabled()), None)
