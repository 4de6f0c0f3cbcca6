"""What a solve says of itself."""

import json
from typing import Any, NamedTuple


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
        self.data: dict[str, Any] = json.loads(record["json"])
        del self.data["values"]
        self.data.pop("roots", None)
        self.status: str = self.data["status"]
        self.equations: int = self.data["equations"]
        self.unknowns: int = self.data["unknowns"]
        self.iterations: int = self.data["iterations"]
        self.residual: float | None = self.data["residual"]
        self.notes: list[str] = self.data["notes"]
        self.diagnosis = [Finding(**finding) for finding in self.data.get("diagnosis", [])]
        #: With the option `roots`: the free variables by name, at each root that was found.
        self.roots: list[dict[str, float]] = []
        #: After `diagnose`: the incidence matrix, as SVG.
        self.picture: str = record["picture"]
        self._summary: list[str] = record["summary"].splitlines()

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
