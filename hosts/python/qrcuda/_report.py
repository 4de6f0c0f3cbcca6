"""What a solve says of itself."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, cast

if TYPE_CHECKING:
    from qrcuda._core import Outcome


def log_cautions(host: Any) -> None:
    """A report's notes are seldom read, and these tell of a likely slip."""
    for caution in host.cautions():
        import logging  # It takes longer to import than a small model takes to solve.

        logging.getLogger("qrcuda").warning(caution)


class Finding(NamedTuple):
    """One part of a diagnosis. The lists hold names or, for a Pyomo model, its components."""

    kind: str
    message: str
    equations: list[Any]
    variables: list[Any]

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"<Finding {self.kind}: {self.message}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A component would take its whole model along.
        equations, variables = ([getattr(c, "name", c) for c in part] for part in self[2:])
        return Finding, (self.kind, self.message, equations, variables)


class Report:
    """The outcome of a solve. `data` has the keys of `qrcuda solve --json`, less the values."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.status: str = record["status"]
        #: With the option `roots`: the free variables by name, at each root that was found.
        self.roots: list[dict[str, float]] = []
        # The rest takes longer to make than a small model takes to solve, so it waits to be read.
        self._outcome: Outcome = record["outcome"]

    def __getstate__(self) -> dict[str, Any]:
        made = {name: getattr(self, name) for name in ("data", "diagnosis", "picture", "_summary")}
        return {name: value for name, value in (vars(self) | made).items() if name != "_outcome"}

    @cached_property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = json.loads(self._outcome.json())
        del data["values"]
        data.pop("roots", None)
        return data

    @cached_property
    def equations(self) -> int:
        return int(self.data["equations"])

    @cached_property
    def unknowns(self) -> int:
        return int(self.data["unknowns"])

    @cached_property
    def iterations(self) -> int:
        return int(self.data["iterations"])

    @cached_property
    def residual(self) -> float | None:
        return cast("float | None", self.data["residual"])

    @cached_property
    def notes(self) -> list[str]:
        return cast("list[str]", self.data["notes"])

    @cached_property
    def diagnosis(self) -> list[Finding]:
        return [Finding(**finding) for finding in self.data.get("diagnosis", [])]

    @cached_property
    def picture(self) -> str:
        """After `diagnose`: the incidence matrix, as SVG."""
        return self._outcome.picture()

    @cached_property
    def _summary(self) -> list[str]:
        return self._outcome.summary().splitlines()

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def message(self) -> str:
        """The outcome, the diagnosis and the notes, a line each."""
        return "\n".join([self._summary[0], *self._remarks()])

    def _remarks(self) -> list[str]:
        return [*map(str, self.diagnosis), *(f"Note: {note}" for note in self.notes)]

    def __str__(self) -> str:
        return "\n".join([*self._summary, *self._remarks()])

    def __repr__(self) -> str:
        return f"<Report {self.message}>"

    def _repr_html_(self) -> str:
        from base64 import b64encode
        from html import escape

        # Or a notebook would typeset whatever stands between two dollar signs.
        parts = ['<div class="tex2jax_ignore mathjax_ignore">']
        parts.append(f"<p><b>{escape(self._summary[0])}</b></p>")
        if remarks := self._remarks():
            parts += ["<ul>", *(f"<li>{escape(remark)}</li>" for remark in remarks), "</ul>"]
        if details := "\n".join(self._summary[1:]):
            parts.append(f"<pre>{escape(details)}</pre>")
        if self.picture:
            encoded = b64encode(self.picture.encode()).decode()
            parts.append(f'<img alt="Incidence matrix" src="data:image/svg+xml;base64,{encoded}">')
        return "".join([*parts, "</div>"])
