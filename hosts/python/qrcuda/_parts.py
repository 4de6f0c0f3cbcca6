"""Tells a part of a model, which may hold its spare variables, from a whole one, which may not.

IDAES initialises a flowsheet part by part, and leaves it to later stages to determine the rest.
"""

import sys
from typing import Any


def is_idaes(component: Any, class_name: str) -> bool:
    """Without importing IDAES: if it is not loaded, nothing can be of its classes."""
    core = sys.modules.get("idaes.core")
    return core is not None and isinstance(component, getattr(core, class_name))


def is_part(block: Any) -> bool:
    """Whether it lies within a flowsheet, or has only borrowed what does."""
    return _is_in_a_flowsheet(block) or _has_borrowed_parts(block)


def _is_in_a_flowsheet(block: Any) -> bool:
    while (block := block.parent_block()) is not None:
        if is_idaes(block, "FlowsheetBlockData"):
            return True
    return False


def _has_borrowed_parts(block: Any) -> bool:
    """To initialise property blocks, IDAES lends them to a block that has nothing of its own."""
    parts = [] if block.is_indexed() else list(block.component_objects(descend_into=False))
    return bool(parts) and all(
        part.parent_block() is not block
        and (is_idaes(part, "StateBlock") or _is_in_a_flowsheet(part))
        for part in parts
    )
