"""A model from an ASCEND or .nl file. NumPy and SciPy are imported only when they are needed."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from qrcuda import _native
from qrcuda._errors import InputError, MethodFailed, NotSolved, UnknownName
from qrcuda._options import settings_of
from qrcuda._report import Report, log_cautions
from qrcuda._results import Fit, Optimum, Summary

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from qrcuda._core import Host
    from qrcuda._functions import Source
    from qrcuda._scenarios import Curve, Input
    from qrcuda._studies import Range

#: A number in SI base units, or a text with its units, such as "2 bar".
Quantity = float | str
#: Patterns of names, or a mapping of them to (low, high). None keeps a variable's own bound.
Ranges = str | Iterable[str] | Mapping[str, tuple[Quantity | None, Quantity | None] | None]

# Its subscripts are literals, so it always names the same thing.
_PLAIN_NAME = re.compile(r"([\w.]|\[(-?\d+|'[^']*')\])+")
_MOST_KNOWN = 10_000


class Reading(NamedTuple):
    name: str
    value: float
    units: str
    si_units: str
    variable: int  # -1 for a number that is no real variable.


class Linearization(NamedTuple):
    """`jacobian` is a `scipy.sparse.csr_array`, by `equations` and `variables`."""

    jacobian: Any
    residuals: NDArray[Any]
    equations: list[str]
    variables: list[str]


def open(
    path: str | os.PathLike[str],
    model: str | None = None,
    *,
    on_load: bool = True,
    solver: str | None = None,
    structure: Mapping[str, Any] | None = None,
    functions: Source | Iterable[Source] | None = None,
) -> Model:
    """Reads an .a4c, .a4l or .nl file, and runs its `on_load` method if it has one.

    `model` chooses one of the file's models, and `solver` a plugin. `structure` gives parameters
    and constants. `functions` has those that the model calls, by name, or is a library's file.
    """
    _native.require()
    from qrcuda import _core, _functions

    plugin, given = solver or _core.default_solver, _literals(structure or {})
    host = _core.open(os.fspath(path), model or "", plugin, given, *_functions.split(functions))
    opened = Model(host)
    if on_load and "on_load" in opened.methods:
        opened.run("on_load")
    return opened


def _literals(structure: Mapping[str, Any]) -> dict[str, str]:
    from qrcuda._assignment import constant_of

    return {name: constant_of(name, value) for name, value in structure.items()}


def _without_flag(error: InputError) -> InputError:
    """The place of a mistake in a step or an assignment is given as the program's flag."""
    return InputError(re.sub(r"^--(set|steps):\d+:\d+: ", "", str(error)))


class Model:
    """Made by `qrcuda.open`. Numbers are in SI base units, and `*` in a pattern is any text."""

    def __init__(self, host: Host) -> None:
        from qrcuda._core import Field

        self._host = host
        self._fields = dict(Field.__members__)
        # Those names of single real variables that have been used, as finding one takes long.
        self._known: dict[str, int] = {}

    @property
    def name(self) -> str:
        return self._host.name()

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(self._host.methods()))

    @property
    def structure(self) -> dict[str, str]:
        """The parameters and constants, with their values as the model's file would have them."""
        return self._host.structure()

    def __repr__(self) -> str:
        equations, variables = self._host.size()
        return f"<Model {self.name or '(.nl)'}: {equations} equations, {variables} variables>"

    def __reduce__(self) -> str:
        raise TypeError("a qrcuda model cannot be copied or pickled; open it in each process")

    def _read(self, pattern: str) -> list[Reading]:
        try:
            found = [Reading(*row) for row in self._host.values(pattern)]
        except InputError as error:
            raise UnknownName(str(error)) from None
        if len(found) == 1 and found[0].variable >= 0 and _PLAIN_NAME.fullmatch(pattern):
            if len(self._known) >= _MOST_KNOWN:
                self._known.clear()
            self._known[pattern] = found[0].variable
        return found

    def _read_one(self, name: str) -> Reading:
        found = self._read(name)
        if len(found) != 1:
            raise UnknownName(f"{name} stands for {len(found)} numbers; values() gives them all")
        return found[0]

    def _variables(self, pattern: str) -> list[Reading]:
        found = [reading for reading in self._read(pattern) if reading.variable >= 0]
        if not found:
            raise InputError(f"{pattern} is no real variable")
        return found

    def _variable(self, name: str) -> int:
        return self._variables(self._read_one(name).name)[0].variable

    def _number(self, variable: int, value: Quantity) -> float:
        return self._host.quantity(variable, value) if isinstance(value, str) else float(value)

    def _set(self, variable: int, field: str, number: float) -> None:
        if math.isnan(number) or (field == "VALUE" and math.isinf(number)):
            raise InputError(f"{self._host.variable_name(variable)} cannot be given {number}")
        self._host.set(variable, self._fields[field], number)

    def __getitem__(self, name: str) -> float:
        variable = self._known.get(name)
        return self._read_one(name).value if variable is None else self._host.value(variable)

    def __setitem__(self, pattern: str, value: Quantity) -> None:
        """Also sets integers, booleans, symbols and attributes, such as "T.nominal".

        A constant builds the model anew, with on_load and then what has been changed since.
        """
        if (variable := self._known.get(pattern)) is not None:
            self._set(variable, "VALUE", self._number(variable, value))
            return
        if self._host.is_structural(pattern):
            self._restructure(_literals({pattern: value}))
            return
        try:
            found = self._variables(pattern)
        except InputError as error:
            self._assign(pattern, value, error)
            return
        numbers = [self._number(reading.variable, value) for reading in found]
        for reading, number in zip(found, numbers, strict=True):
            self._set(reading.variable, "VALUE", number)

    def _varied(self, structure: dict[str, str], outputs: list[str]) -> Host:
        host, record = self._host.varied(structure, outputs)
        if record["status"] == "method_failed":
            raise MethodFailed(Report(record))
        return host

    def _restructure(self, structure: dict[str, str]) -> None:
        self._host = self._varied(structure, [])
        self._known.clear()

    def _with(self, outputs: str | Iterable[str] | None) -> tuple[Model, list[str] | None]:
        """This model or, if some outputs are expressions, a copy in which those are variables."""
        if outputs is None:
            return self, None
        names = [outputs] if isinstance(outputs, str) else list(outputs)
        formulas = [n for n in names if n not in self._known and self._host.is_expression(n)]
        return Model(self._varied({}, formulas)) if formulas else self, names

    def _assign(self, name: str, value: Quantity, not_a_variable: InputError) -> None:
        from qrcuda._assignment import literal_of

        is_known = not isinstance(not_a_variable, UnknownName)
        if is_known and not isinstance(value, str) and (units := self._read(name)[0].si_units):
            value = f"{value} {units}"
        try:
            self._host.assign(name, literal_of(name, value))
        except InputError as error:
            raise (_without_flag(error) if is_known else not_a_variable) from None

    def __contains__(self, name: str) -> bool:
        try:
            return bool(self._read(name))
        except UnknownName:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self.values())

    def values(self, pattern: str = "*") -> dict[str, float]:
        return {reading.name: reading.value for reading in self._read(pattern)}

    def value(self, name: str, units: str) -> float:
        """The value in other units than SI, such as "bar"."""
        return self._host.in_units(self._variable(name), self[name], units)

    def units(self, name: str) -> str:
        """The units that the model shows the variable in."""
        return self._read_one(name).units

    def bounds(self, name: str) -> tuple[float, float]:
        return self._host.bounds(self._variable(name))

    def set_bounds(
        self, pattern: str, lower: Quantity | None = None, upper: Quantity | None = None
    ) -> None:
        """A bound that is not given stays as it is; an infinite one is none."""
        for reading in self._variables(pattern):
            for field, bound in (("LOWER", lower), ("UPPER", upper)):
                if bound is not None:
                    self._set(reading.variable, field, self._number(reading.variable, bound))

    def is_fixed(self, name: str) -> bool:
        return self._host.is_fixed(self._variable(name))

    def fix(self, pattern: str, value: Quantity | None = None) -> None:
        found = self._variables(pattern)
        if value is not None:
            self[pattern] = value
        for reading in found:
            self._set(reading.variable, "FIXED", 1)

    def free(self, pattern: str) -> None:
        for reading in self._variables(pattern):
            self._set(reading.variable, "FIXED", 0)

    def run(self, steps: str, **options: Any) -> Report | None:
        """Runs a method, or steps as `--steps` takes them. Returns the report of any solve.

        Its status is "stale" if the steps changed the model after that solve.
        """
        if not steps.strip():
            raise InputError("run() needs the name of a method")
        try:
            report = self._report(self._host.run(steps, settings_of(options)))
        except InputError as error:
            raise _without_flag(error) from None
        if report.status == "no_solve":
            return None
        log_cautions(self._host)
        if not report.converged and report.status != "stale":
            raise (MethodFailed if report.status == "method_failed" else NotSolved)(report)
        return report

    def solve(self, **options: Any) -> Report:
        """Raises NotSolved on a failure, and then leaves the values at the last point."""
        report = self.run("SOLVE", **options)
        assert report is not None
        return report

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Writes the case as a .json file, with these options of the solver."""
        self._host.save(os.fspath(path), settings_of(options))

    def load(self, path: str | os.PathLike[str]) -> list[str]:
        """Applies what fits of a saved case, and returns notes on what does not."""
        from qrcuda._core import structure_in

        saved = structure_in(os.fspath(path))
        if structure := {n: v for n, v in saved.items() if self._host.is_structural(n)}:
            self._restructure(structure)
        return self._host.load(os.fspath(path))

    def restore_start(self) -> None:
        """Puts the free variables back where the last solve began."""
        self._host.restore_start()

    def diagnose(self, **options: Any) -> Report:
        """Examines the model, whether or not it solves, and leaves its values alone."""
        return self._report(self._host.diagnose(settings_of(options)))

    def _report(self, record: dict[str, Any]) -> Report:
        report = Report(record)
        if record["roots"]:
            free = self._host.free_variables()
            report.roots = [{name: root[v] for name, v in free.items()} for root in record["roots"]]
        return report

    def sweep(
        self,
        inputs: Mapping[str, Any],
        outputs: str | Iterable[str] | None = None,
        *,
        grid: bool = False,
        sensitivities: bool = False,
        folds: bool = False,
        one_at_a_time: bool = False,
        progress: bool | None = None,
        **options: Any,
    ) -> dict[str, NDArray[Any]]:
        """Solves for each row of values of fixed variables or constants; with `grid`, for all.

        The result has an array for each input, for "status" and for each output, which by default
        are all the free variables. A row that is not solved has NaN. The model is left as it is.
        Each row gets the root that its path from the model's own solution leads to or, with
        `one_at_a_time`, from the row before. `folds` adds how many folds that path went round.
        `progress` turns the bar on or off; by default a terminal shows one on long work.
        """
        from qrcuda import _scenarios

        model, outputs = self._with(outputs)
        varied = [_scenarios.Input(n, *model._input(n, v, True)) for n, v in inputs.items()]
        return _scenarios.run(
            model._host,
            varied,
            model._outputs(outputs),
            grid=grid,
            sensitivities=sensitivities,
            folds=folds,
            one_at_a_time=one_at_a_time,
            progress=progress,
            options=options,
        )

    def follow(
        self,
        name: str,
        start: Quantity,
        end: Quantity,
        outputs: str | Iterable[str] | None = None,
        *,
        points: int | None = None,
        **options: Any,
    ) -> Curve:
        """Traces the solution from `start`, round its folds, until a fixed variable leaves the
        range or the curve ends. A straight curve gets about so many `points`.

        The result has `rows` as a sweep's, `folds` and `notes`. The model is left as it is.
        """
        from qrcuda import _scenarios

        model, outputs = self._with(outputs)
        ends = _scenarios.Input(name, *model._input(name, [start, end]))
        return _scenarios.follow(model._host, ends, model._outputs(outputs), points, options)

    def sample(
        self,
        inputs: Mapping[str, str],
        outputs: str | Iterable[str] | None = None,
        *,
        samples: float = 1000,
        seed: int = 0,
        sobol: bool = False,
        correlations: Any = None,
        **keywords: Any,
    ) -> dict[str, NDArray[Any]]:
        """A `sweep` of random inputs, each with a distribution such as "normal(350 K, 2 K)".

        `correlations` maps pairs of names to numbers, or is a table such as a fit's.
        """
        from qrcuda import _studies

        varied = self._random_inputs(inputs)
        chosen = _studies.samples_of(self._host, varied, samples, seed, sobol, correlations)
        rows = {own.name: own.values for own in _studies.drawn(varied, chosen)}
        return self.sweep(rows, outputs, **keywords)

    def summarize(
        self,
        inputs: Mapping[str, str],
        outputs: str | Iterable[str] | None = None,
        *,
        samples: float = 1000,
        seed: int = 0,
        sobol: bool = False,
        correlations: Any = None,
        progress: bool | None = None,
        **options: Any,
    ) -> Summary:
        """The statistics of what `sample` would give, in constant memory."""
        from qrcuda import _studies

        model, outputs = self._with(outputs)
        varied = model._random_inputs(inputs)
        chosen = _studies.samples_of(model._host, varied, samples, seed, sobol, correlations)
        return _studies.summarize(model._host, chosen, model._outputs(outputs), progress, options)

    def fit(
        self,
        data: Any,
        estimate: Ranges,
        *,
        sd: Mapping[str, Any] | None = None,
        weights: Any = None,
        **options: Any,
    ) -> Fit:
        """Estimates fixed variables by least squares, and leaves the model solved with them.

        `data` is a CSV file, a DataFrame or a dict of columns, in which fixed variables are inputs
        and free ones are measured. `sd` gives those their standard deviations: a number, one for
        each row, or a text such as "2%". `weights` has one for each row.
        Raises NotSolved, and then leaves the model as it is.
        """
        from qrcuda import _core, _scenarios, _studies

        host = self._host
        if isinstance(data, str | os.PathLike):
            experiments = _core.Experiments.read(host, os.fspath(data))
        else:
            named = [(name, self._variable(name), values) for name, values in data.items()]
            columns = [_scenarios.Input(n, v, self._numbers(n, v, x)) for n, v, x in named]
            inputs = [column for column in columns if host.is_fixed(column.variable)]
            measured = [column for column in columns if not host.is_fixed(column.variable)]
            experiments = _studies.experiments_of(host, inputs, measured)
        deviations = [_scenarios.Input(n, self._variable(n), v) for n, v in (sd or {}).items()]
        return _studies.fit(host, self._ranges(estimate), experiments, deviations, weights, options)

    def optimize(
        self,
        *,
        minimize: str | None = None,
        maximize: str | None = None,
        vary: Ranges = (),
        subject_to: Ranges = (),
        **options: Any,
    ) -> Optimum:
        """Moves the model to a local optimum of its own objective, or of this variable.

        The decisions are its degrees of freedom and the variables in `vary`. `subject_to` adds
        limits to other variables. Raises NotSolved, and then leaves the model as it is.
        """
        from qrcuda import _core, _studies

        name, is_maximized = _studies.sense_of(minimize, maximize)
        goal = None if name is None else (name, self._variable(name))
        if subject_to and not isinstance(subject_to, Mapping):
            raise InputError('subject_to maps names to ranges, as in {"T": (None, "400 K")}')
        ranges = self._ranges(vary), self._ranges(subject_to)
        record = _core.optimize(self._host, goal, None, is_maximized, *ranges, settings_of(options))
        if record["status"] != "converged":
            raise NotSolved(Report(record))
        return Optimum(record)

    def _ranges(self, given: Ranges) -> list[Range]:
        from qrcuda._studies import Range, ends_of

        patterns = [given] if isinstance(given, str) else given
        ranges = []
        for pattern in patterns:
            ends = ends_of(pattern, given[pattern] if isinstance(given, Mapping) else None)
            for name, *_, variable in self._variables(pattern):
                lower, upper = (
                    None if end is None else self._number(variable, end) for end in ends
                )
                ranges.append(Range((name, variable), lower, upper))
        return ranges

    def _random_inputs(self, inputs: Mapping[str, str]) -> list[Input]:
        from qrcuda._scenarios import Input

        return [Input(name, self._input(name, 0)[0], text) for name, text in inputs.items()]

    def _input(self, name: str, values: Any, may_be_constant: bool = False) -> tuple[int, Any]:
        is_constant = may_be_constant and self._host.is_structural(name)
        variable = self._read_one(name).variable if is_constant else self._variable(name)
        if not is_constant and not self._host.is_fixed(variable):
            raise InputError(f"{name} is not fixed, so it cannot be varied")
        return variable, self._numbers(name, variable, values)

    def _numbers(self, name: str, variable: int, values: Any) -> Any:
        import numpy as np

        if getattr(values, "dtype", np.dtype(object)).kind in "fiu":
            return values
        is_one = isinstance(values, str) or not isinstance(values, Iterable)
        numbers = [
            self._host.quantity(variable, value, name) if isinstance(value, str) else value
            for value in ([values] if is_one else values)
        ]
        return numbers[0] if is_one else numbers

    def _outputs(self, patterns: str | Iterable[str] | None) -> dict[str, int]:
        if patterns is None:
            return self._host.free_variables()
        patterns = [patterns] if isinstance(patterns, str) else patterns
        return {r.name: r.variable for pattern in patterns for r in self._variables(pattern)}

    def sensitivities(
        self,
        inputs: str | Iterable[str],
        outputs: str | Iterable[str] | None = None,
        **options: Any,
    ) -> dict[str, NDArray[Any]]:
        """How the solution moves with fixed variables, at their present values.

        The result has the names under "output", and their derivatives under each input's name.
        """
        from qrcuda import _scenarios

        model, outputs = self._with(outputs)
        point = [_scenarios.Input(n, *model._input(n, model[n])) for n in model._outputs(inputs)]
        return _scenarios.slopes(model._host, point, model._outputs(outputs), options)

    def linearize(self) -> Linearization:
        """The equations in use and their slopes in the free variables, at the present values."""
        from qrcuda._jacobian import linearize

        matrix, residuals, equations, variables = linearize(self._host)
        return Linearization(
            matrix,
            residuals,
            [self._host.equation_name(e) for e in equations],
            [self._host.variable_name(v) for v in variables],
        )

    def jacobian(self) -> Any:
        """A `scipy.sparse.csr_array`; `linearize` also names its rows and columns."""
        return self.linearize().jacobian
