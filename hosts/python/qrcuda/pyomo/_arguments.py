"""What a sweep's inputs and outputs stand for in a Pyomo model."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from pyomo.core import value
from pyomo.core.base.indexed_component_slice import IndexedComponent_slice
from pyomo.core.base.units_container import UnitsError, units
from pyomo.core.expr.numvalue import NumericValue

from qrcuda._errors import InputError, UnknownName


def varied_of(model: Any, inputs: Any, grid: bool) -> list[tuple[Any, Any]]:
    """Each fixed variable or parameter, with its values in its own units."""
    varied = []
    for key, values in inputs.items() if hasattr(inputs, "items") else inputs:
        leaves = list(key) if is_slice(key) else [component_of(model, key)]
        if not leaves:
            raise InputError(f"the slice {key} has no members")
        if grid and len(leaves) > 1:
            raise InputError(f"the members of {key} vary together, so they are no side of a grid")
        varied += [(checked_input(leaf), in_own_units(leaf, values)) for leaf in leaves]
    return varied


def members_of(model: Any, keys: Any) -> dict[str, Any]:
    """The variables and expressions by name, or by the names that a dict gives them."""
    if is_slice(keys) or isinstance(keys, str) or hasattr(keys, "is_indexed"):
        keys = [keys]
    if not isinstance(keys, Mapping):
        return {_name_of(member): member for key in keys for member in _members(model, key)}
    named = {}
    for name, key in keys.items():
        members = _members(model, key)
        for member in members:
            named[name if len(members) == 1 else f"{name}: {member.name}"] = member
    return named


def is_slice(key: Any) -> bool:
    return isinstance(key, IndexedComponent_slice)


def _name_of(member: Any) -> str:
    return str(member.name if member.is_component_type() else member)


def _members(model: Any, key: Any) -> list[Any]:
    found = list(key) if is_slice(key) else [component_of(model, key)]
    for part in found:
        if not hasattr(part, "is_indexed"):
            raise InputError(f"{part!r} is neither a variable nor an expression")
    return [m for part in found for m in (part.values() if part.is_indexed() else [part])]


def component_of(model: Any, key: Any) -> Any:
    found = model.find_component(key) if isinstance(key, str) else key
    if found is None:
        raise UnknownName(f"{model.name} has no component {key}")
    return found


def checked_input(leaf: Any) -> Any:
    if isinstance(leaf, int | float):
        raise InputError(f"{leaf} is a constant; to vary a Param, make it mutable")
    if leaf.is_indexed():
        raise InputError(f"{leaf.name} is indexed; vary one of its members, or a slice of them")
    if leaf.is_variable_type() and not leaf.fixed:
        raise InputError(f"{leaf.name} is not fixed, so it cannot be varied")
    if not (leaf.is_variable_type() or leaf.is_parameter_type()) or leaf.is_constant():
        raise InputError(f"{leaf} is neither a fixed variable nor a mutable Param")
    return leaf


def in_own_units(leaf: Any, values: Any) -> Any:
    """From Pint's quantities, or from numbers times Pyomo's units. Plain numbers stay."""
    if hasattr(values, "magnitude") or isinstance(values, NumericValue):
        return _converted(leaf, values)
    is_plain = getattr(values, "dtype", np.dtype(object)).kind in "fiu"
    if is_plain or isinstance(values, str) or not isinstance(values, Iterable):
        return values
    return [x if isinstance(x, int | float) else in_own_units(leaf, x) for x in values]


def _converted(leaf: Any, quantity: Any) -> Any:
    from pint import PintError

    own = units.get_units(leaf)
    try:
        if isinstance(quantity, NumericValue):
            return value(units.convert(quantity, own))
        # By their names, as the quantity may be of another registry than Pyomo's.
        given = units.pint_registry.Quantity(quantity.magnitude, f"{quantity.units:D}")
        return given.m_as(own._get_pint_unit())
    except (PintError, UnitsError) as error:
        raise InputError(f"the values of {leaf.name} do not fit its units: {error}") from None
