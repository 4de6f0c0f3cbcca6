"""Tells a stage of IDAES's initialisation from a model that its user left under-specified."""

import sys
from typing import Any

from pyomo.core import Constraint
from pyomo.core.expr import identify_variables


def _is_state_blocks(block: Any) -> bool:
    properties = sys.modules.get("idaes.core.base.property_base")
    if properties is None:
        return False
    # IDAES lends them to a temporary block, which has nothing of its own.
    parts = list(block.component_objects(descend_into=False))
    return bool(parts) and all(
        isinstance(part, properties.StateBlock) and part.parent_block() is not block
        for part in parts
    )


def is_initialisation_stage(block: Any) -> bool:
    """Whether these are property blocks that lack only equations which are switched off.

    A property package switches its equations on in stages. The variables that the later ones
    determine may keep their guesses until then.
    """
    if not _is_state_blocks(block):
        return False
    equations = [c for c in block.component_data_objects(Constraint, active=None) if c.equality]
    if all(equation.active for equation in equations):
        return False
    unknowns = {id(v) for c in equations for v in identify_variables(c.expr, include_fixed=False)}
    return len(unknowns) <= len(equations)
