"""The batched sweep and the tracing of curves, for a Pyomo model."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyomo.core import Block, Constraint, Var, value
from pyomo.core.expr import identify_mutable_parameters, identify_variables

from qrcuda import _core
from qrcuda._errors import InputError, UnknownName
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._rows import Rows
from qrcuda.pyomo._solution import report_of
from qrcuda.pyomo._system import System, constant_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from qrcuda._scenarios import Curve, Input


def sweep(
    model: Any,
    inputs: Any,
    outputs: Iterable[Any] | None = None,
    *,
    grid: bool = False,
    sensitivities: bool = False,
    folds: bool = False,
    one_at_a_time: bool = False,
    solver: str | None = None,
    **options: Any,
) -> dict[str, NDArray[Any]]:
    """Solves for each row of values of the inputs, or with `grid` for each combination.

    `inputs` maps fixed variables and mutable parameters, or their names, to their values; it may
    also be a list of pairs. `outputs` are variables and expressions, by default the free variables.
    The result has an array for each of these by name, and one for "status". A row that is not
    solved has NaN. The model is left as it is. The other arguments are those of `Model.sweep`.
    """
    from qrcuda import _scenarios

    pairs = inputs.items() if hasattr(inputs, "items") else inputs
    scratch = Block(concrete=True)
    system, varied, wanted = _pose(model, pairs, outputs, scratch, solver)
    return _scenarios.run(
        system.host,
        varied,
        wanted,
        grid=grid,
        sensitivities=sensitivities,
        folds=folds,
        one_at_a_time=one_at_a_time,
        options=options,
        report_of=lambda record: report_of(record, system),
    )


def follow(
    model: Any,
    varied: Any,
    start: float,
    end: float,
    outputs: Iterable[Any] | None = None,
    *,
    points: int | None = None,
    **options: Any,
) -> Curve:
    """Traces the solution over a fixed variable or a mutable parameter, as `Model.follow` does."""
    from qrcuda import _scenarios

    scratch = Block(concrete=True)
    system, [ends], wanted = _pose(model, [(varied, [start, end])], outputs, scratch, None)
    return _scenarios.follow(
        system.host, ends, wanted, points, options, lambda record: report_of(record, system)
    )


def _pose(
    model: Any, pairs: Iterable[tuple[Any, Any]], outputs: Any, scratch: Any, solver: str | None
) -> tuple[System, list[Input], dict[str, int]]:
    """The open system, with the columns of the inputs and the outputs.

    `scratch` is a block that is to own what stands for an output that is no unknown.
    """
    from qrcuda._scenarios import Input

    varied = [(_input(model, key), values) for key, values in pairs]
    contents = Contents(model)
    wanted = None if outputs is None else _outputs(model, outputs, scratch, contents)
    system = _open(contents, [leaf for leaf, _ in varied], solver or _core.default_solver)
    columns = {id(leaf): column for column, leaf in enumerate(system.leaves)}
    wanted = {v.name: v for v, _ in system.unknowns} if wanted is None else wanted
    for name, leaf in [*((leaf.name, leaf) for leaf, _ in varied), *wanted.items()]:
        if id(leaf) not in columns:
            raise InputError(f"{name} occurs in no active constraint")
    inputs = [Input(leaf.name, columns[id(leaf)], values) for leaf, values in varied]
    return system, inputs, {name: columns[id(leaf)] for name, leaf in wanted.items()}


def _component(model: Any, key: Any) -> Any:
    found = model.find_component(key) if isinstance(key, str) else key
    if found is None:
        raise UnknownName(f"{model.name} has no component {key}")
    return found


def _input(model: Any, key: Any) -> Any:
    leaf = _component(model, key)
    if isinstance(leaf, int | float):
        raise InputError(f"{key} is a constant; to vary a Param, make it mutable")
    if leaf.is_indexed():
        raise InputError(f"{leaf.name} is indexed; vary each of its members by itself")
    if leaf.is_variable_type() and not leaf.fixed:
        raise InputError(f"{leaf.name} is not fixed, so it cannot be varied")
    if not (leaf.is_variable_type() or leaf.is_parameter_type()) or leaf.is_constant():
        raise InputError(f"{leaf} is neither a fixed variable nor a mutable Param")
    return leaf


def _outputs(model: Any, keys: Any, scratch: Any, contents: Contents) -> dict[str, Any]:
    """A free variable for each output, by name. Adds the equations that define new ones."""
    is_one = isinstance(keys, str) or hasattr(keys, "is_indexed")
    outputs = {}
    for found in (_component(model, key) for key in ([keys] if is_one else keys)):
        for output in found.values() if found.is_indexed() else [found]:
            name = output.name if output.is_component_type() else str(output)
            if output.is_variable_type() and not output.fixed:
                outputs[name] = output
            elif name not in outputs:
                outputs[name] = stand_in = Var(initialize=value(output, exception=False))
                scratch.add_component(name, stand_in)
                definition = Constraint(expr=stand_in == output)
                scratch.add_component(f"{name} (output)", definition)
                contents.constraints.append(definition)
    return outputs


def _open(contents: Contents, inputs: list[Any], plugin: str) -> System:
    """With all other given values as constants, which makes for less work in each scenario."""
    varied = {id(leaf) for leaf in inputs}
    store = Rows(lambda bound: _may_be_finite(bound, varied))
    rows = store.of_constraints(contents.constraints)
    objectives = [store.of_objective(objective) for objective in contents.objectives]
    system = System(
        store.reader,
        rows + objectives,
        plugin,
        lambda leaf: None if id(leaf) in varied else constant_of(leaf),
    )
    system.pose(rows, objectives, contents, unfloored=())
    for variable, _ in system.unknowns:
        for leaf in _leaves_of(variable.lower) + _leaves_of(variable.upper):
            if id(leaf) in varied:
                raise InputError(f"{leaf.name} sets a bound of {variable.name}, so it cannot vary")
    return system


def _may_be_finite(bound: Any, varied: set[int]) -> bool:
    """Whether the inputs decide if a bound is infinite."""
    leaves = _leaves_of(bound)
    others = [leaf for leaf in leaves if id(leaf) not in varied]
    return len(others) < len(leaves) and all(math.isfinite(value(leaf)) for leaf in others)


def _leaves_of(bound: Any) -> list[Any]:
    finders = (identify_mutable_parameters, identify_variables)
    return (
        [leaf for find in finders for leaf in find(bound)] if hasattr(bound, "is_constant") else []
    )
