"""The batched sweep and the tracing of curves, for a Pyomo model."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from pyomo.core import Block, Constraint, Var, value
from pyomo.core.expr import identify_mutable_parameters, identify_variables

from qrcuda import _core
from qrcuda._errors import InputError
from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._readings import reading_of
from qrcuda.pyomo._solution import report_of
from qrcuda.pyomo._system import Problem, System, constant_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from qrcuda._scenarios import Curve, Input


def sweep(
    model: Any,
    inputs: Any,
    outputs: Any = None,
    *,
    grid: bool = False,
    sensitivities: bool = False,
    folds: bool = False,
    one_at_a_time: bool = False,
    progress: bool | None = None,
    solver: str | None = None,
    **options: Any,
) -> dict[str, NDArray[Any]]:
    """Solves for each row of values of the inputs, or with `grid` for each combination.

    `inputs` maps fixed variables and mutable parameters, slices of them or their names, to their
    values; it may also be a list of pairs or a DataFrame. `outputs` are variables, expressions and
    slices, or a dict that names them; by default they are the free variables.
    The result has an array for each of these by name, and one for "status". A row that is not
    solved has NaN. The model is left as it is. The other arguments are those of `Model.sweep`.
    """
    from qrcuda import _scenarios

    scratch = Block(concrete=True)
    system, varied, wanted = pose_sweep(model, inputs, outputs, scratch, solver, grid)
    return _scenarios.run(
        system.host,
        varied,
        wanted,
        grid=grid,
        sensitivities=sensitivities,
        folds=folds,
        one_at_a_time=one_at_a_time,
        progress=progress,
        options=options,
        report_of=lambda record: report_of(record, system),
    )


def follow(
    model: Any,
    varied: Any,
    start: Any,
    end: Any,
    outputs: Any = None,
    *,
    points: int | None = None,
    **options: Any,
) -> Curve:
    """Traces the solution over a fixed variable or a mutable parameter, as `Model.follow` does."""
    from qrcuda import _scenarios

    scratch = Block(concrete=True)
    system, inputs, wanted = pose_sweep(model, [(varied, [start, end])], outputs, scratch)
    if len(inputs) > 1:
        raise InputError(f"a curve has one input, but {varied} has {len(inputs)} members")
    return _scenarios.follow(
        system.host, inputs[0], wanted, points, options, lambda record: report_of(record, system)
    )


def sensitivities(
    model: Any, inputs: Any, outputs: Any = None, **options: Any
) -> dict[str, NDArray[Any]]:
    """How the solution moves with fixed variables and mutable parameters, at their present values.

    The result has the names under "output", and their derivatives under each input's name.
    """
    from qrcuda import _scenarios
    from qrcuda.pyomo._arguments import members_of

    leaves = members_of(model, inputs)
    point = [(leaf, value(leaf, exception=False)) for leaf in leaves.values()]
    scratch = Block(concrete=True)
    system, varied, wanted = pose_sweep(model, point, outputs, scratch)
    named = [given._replace(name=name) for given, name in zip(varied, leaves, strict=True)]
    return _scenarios.slopes(
        system.host, named, wanted, options, lambda record: report_of(record, system)
    )


def pose_sweep(
    model: Any,
    inputs: Any,
    outputs: Any,
    scratch: Any,
    solver: str | None = None,
    grid: bool = False,
) -> tuple[System, list[Input], dict[str, int]]:
    """The open system, with the columns of the inputs and the outputs.

    `scratch` is a block that is to own what stands for an output that is no unknown.
    """
    from qrcuda._scenarios import Input
    from qrcuda.pyomo._arguments import members_of, varied_of

    varied = varied_of(model, inputs, grid)
    contents = Contents(model)
    members = {} if outputs is None else members_of(model, outputs)
    for leaf, _ in varied:
        if members.get(leaf.name, leaf) is not leaf:
            raise InputError(f"the input {leaf.name} would hide the output of that name")
    wanted = None if outputs is None else _outputs(members, scratch, contents)
    system = open_problem(contents, {id(leaf) for leaf, _ in varied}, scratch, solver).system
    columns = {id(leaf): column for column, leaf in enumerate(system.leaves)}
    wanted = {v.name: v for v, _ in system.unknowns} if wanted is None else wanted
    for name, leaf in [*((leaf.name, leaf) for leaf, _ in varied), *wanted.items()]:
        if id(leaf) not in columns:
            raise InputError(f"{name} occurs in no active constraint")
    given = [Input(leaf.name, columns[id(leaf)], values) for leaf, values in varied]
    return system, given, {name: columns[id(leaf)] for name, leaf in wanted.items()}


def _outputs(members: dict[str, Any], scratch: Any, contents: Contents) -> dict[str, Any]:
    """A free variable for each output, by name. Adds the equations that define new ones."""
    outputs = dict(members)
    for name, output in members.items():
        if not output.is_variable_type() or output.fixed:
            outputs[name] = stand_in = Var(initialize=value(output, exception=False))
            scratch.add_component(f"{name} (output)", stand_in)
            _require(stand_in == output, f"{name} (definition)", scratch, contents)
    return outputs


def _require(relation: Any, name: str, scratch: Any, contents: Contents) -> None:
    constraint = Constraint(expr=relation)
    scratch.add_component(name, constraint)
    contents.constraints.append(constraint)


def open_problem(contents: Contents, varied: set[int], scratch: Any, solver: str | None) -> Problem:
    """A bound that an input sets becomes an inequality, as all scenarios share their bounds."""
    problem = _problem(contents, varied, solver)
    problem.pose()
    relaxed = {}
    for variable, _ in problem.system.unknowns:
        moves_lower, moves_upper = (
            _depends_on(b, varied) for b in (variable.lower, variable.upper)
        )
        if moves_lower:
            _require(
                variable >= variable.lower, f"{variable.name} (lower bound)", scratch, contents
            )
        if moves_upper:
            _require(
                variable <= variable.upper, f"{variable.name} (upper bound)", scratch, contents
            )
        if moves_lower or moves_upper:
            low, high = variable.domain.bounds()
            relaxed[id(variable)] = (
                low if moves_lower else variable.lb,
                high if moves_upper else variable.ub,
            )
    if relaxed:
        problem = _problem(contents, varied, solver)
        columns = enumerate(problem.system.identities)
        problem.pose({column: relaxed[key] for column, key in columns if key in relaxed})
    return problem


def _problem(contents: Contents, varied: set[int], solver: str | None) -> Problem:
    """With all other given values as constants, which makes for less work in each scenario."""
    store = reading_of(contents).rows
    rows = store.of_constraints(contents.constraints, lambda bound: _may_be_finite(bound, varied))
    objectives = [store.of_objective(objective) for objective in contents.objectives]
    system = System(
        store.reader,
        rows + objectives,
        solver or _core.default_solver,
        lambda leaf: None if id(leaf) in varied else constant_of(leaf),
    )
    return Problem(system, rows, objectives, contents)


def _depends_on(bound: Any, varied: set[int]) -> bool:
    return any(id(leaf) in varied for leaf in _leaves_of(bound))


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
