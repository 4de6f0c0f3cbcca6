"""What the studies return. Numbers are in SI base units or, for Pyomo, in the model's own."""

import json
import math
from typing import Any, NamedTuple


class _Result:
    """`data` has the keys of the program's JSON, with NaN where that has null."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.data: dict[str, Any] = json.loads(record["data"], object_hook=_with_nan)
        self.notes: list[str] = self.data["notes"]
        #: The study's plots, as SVG.
        self.picture: str = record.get("picture", "")
        self._text: str = record["text"].rstrip()

    def __repr__(self) -> str:
        return "\n".join([self._text, *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        from base64 import b64encode
        from html import escape

        encoded = b64encode(self.picture.encode()).decode()
        plots = f'<img alt="Plots" src="data:image/svg+xml;base64,{encoded}">' if encoded else ""
        return f"<pre>{escape(repr(self))}</pre>{plots}"


def _with_nan(members: dict[str, Any]) -> dict[str, Any]:
    return {key: math.nan if value is None else value for key, value in members.items()}


class Fit(_Result):
    """Least-squares estimates, by name. One that the data leave open has an infinite error."""

    def __init__(self, record: dict[str, Any], measured: list[str]) -> None:
        super().__init__(record)
        self.status: str = self.data["status"]
        self.estimates: dict[str, float] = self.data["estimates"]
        self.undetermined: list[str] = self.data["undetermined"]
        self.standard_errors: dict[str, float] = self.data["standard_errors"] | dict.fromkeys(
            self.undetermined, math.inf
        )
        self.correlations: dict[str, dict[str, float]] = self.data["correlations"]
        self.sum_of_squares: float = self.data["sum_of_squares"]
        self.degrees_of_freedom: int = self.data["degrees_of_freedom"]
        columns = record["computed"].reshape(-1, len(measured)).T
        #: For each measured variable, an array of the model's values by experiment.
        self.computed: dict[str, Any] = dict(zip(measured, columns, strict=True))

    @property
    def distributions(self) -> dict[str, str]:
        """The estimates as normal distributions, for `sample` and `summarize`."""
        errors = self.standard_errors
        return {name: f"normal({x!r},{errors[name]!r})" for name, x in self.estimates.items()}


class Binding(NamedTuple):
    """A limit that holds the objective back. `price` is the objective's derivative for it."""

    name: str
    kind: str  # "bound" or "inequality"
    side: str  # "lower" or "upper"
    limit: float
    price: float


class Optimum(_Result):
    """A point that was checked to be a local optimum."""

    def __init__(self, record: dict[str, Any]) -> None:
        super().__init__(record)
        self.status: str = self.data["status"]
        self.objective: float = self.data["objective"]
        values = self.data["values"]
        self.decisions: dict[str, float] = {name: values[name] for name in self.data["decisions"]}
        self.binding = [Binding(**binding) for binding in self.data["binding"]]


class Summary(_Result):
    """The statistics of samples: `summary["T"]["p95"]`. Rows that failed are left out of them."""

    def __init__(self, record: dict[str, Any]) -> None:
        super().__init__(record)
        self.statistics: dict[str, dict[str, Any]] = self.data["summary"]
        self.failed_share: float = self.data["failed_share"]
        self.folded_share: float = self.data["folded_share"]

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self.statistics[name]
