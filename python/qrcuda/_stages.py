"""Tells a stage of IDAES's initialisation from a model that its user left under-specified.

A stage solves a part of a model without some equations that the model does have. The variables that
those will determine may keep their guesses until then.
"""

import sys
from collections.abc import Iterable
from typing import Any

from pyomo.core import Constraint
from pyomo.core.expr import identify_variables


def is_idaes(component: Any, class_name: str) -> bool:
    """Without importing IDAES: if it is not loaded, nothing can be of its classes."""
    core = sys.modules.get("idaes.core")
    return core is not None and isinstance(component, getattr(core, class_name))


def is_initialisation_stage(block: Any) -> bool:
    if block.is_indexed():
        return False
    if is_idaes(block, "UnitModelBlockData"):
        later = _equations_around(block)
    else:
        later = _equations_switched_off(block) if _has_borrowed_states(block) else []
    if not later:
        return False
    present = [c for c in block.component_data_objects(Constraint, active=True) if c.equality]
    unknowns = _unknowns(present)
    missing = sum(1 for equation in later if not unknowns.isdisjoint(_unknowns([equation])))
    return len(unknowns) <= len(present) + missing


def _has_borrowed_states(block: Any) -> bool:
    """To initialise property blocks, IDAES lends them to a block that has nothing of its own."""
    parts = list(block.component_objects(descend_into=False))
    return bool(parts) and all(
        is_idaes(part, "StateBlock") and part.parent_block() is not block for part in parts
    )


def _equations_switched_off(block: Any) -> list[Any]:
    return [c for c in block.component_data_objects(Constraint) if c.equality and not c.active]


def _equations_around(unit: Any) -> list[Any]:
    """Design specifications, written on the blocks that enclose it. Streams are not among them."""
    equations: list[Any] = []
    block = unit.parent_block()
    while block is not None:
        equations += block.component_data_objects(Constraint, active=True, descend_into=False)
        block = block.parent_block()
    return [equation for equation in equations if equation.equality]


def _unknowns(equations: Iterable[Any]) -> set[int]:
    return {id(v) for c in equations for v in identify_variables(c.expr, include_fixed=False)}
