#!/usr/bin/env python3
"""casadi_peer.py MODEL.nl: CasADi's Newton rootfinder, with its values in MODEL.sol."""

import re
import sys
import tempfile
from pathlib import Path

import casadi


def main() -> None:
    model = Path(sys.argv[1])
    builder = casadi.NlpBuilder()
    # Its reader takes neither comments nor suffixes.
    text = re.sub(r"\s*#.*", "", model.read_text())
    with tempfile.NamedTemporaryFile("w", suffix=".nl") as plain:
        print(re.sub(r"(?m)^S.*\n(\d.*\n)*", "", text), end="", file=plain, flush=True)
        builder.import_nl(plain.name)
    bounds = zip(builder.x, builder.x_lb, builder.x_ub, strict=True)
    fixings = [x - lower for x, lower, upper in bounds if lower == upper]
    residuals = casadi.vertcat(casadi.vertcat(*builder.g) - casadi.DM(builder.g_lb), *fixings)
    system = casadi.Function("system", [casadi.vertcat(*builder.x)], [residuals]).expand()
    newton = casadi.rootfinder("solver", "newton", system, {"abstol": 1e-8, "max_iter": 100})
    values = newton(builder.x_init).full().ravel().tolist()
    lines = ["CasADi", "", "Options", 0, len(values), 0, len(values), len(values), *values]
    model.with_suffix(".sol").write_text("\n".join(map(str, [*lines, "objno 0 0\n"])))


if __name__ == "__main__":
    main()
