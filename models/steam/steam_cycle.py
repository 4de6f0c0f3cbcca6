"""Solves steam_cycle.a4c with CoolProp's water, and sweeps its boiler's pressure."""

from pathlib import Path

from CoolProp import CoolProp as cp

import qrcuda

water = cp.AbstractState("HEOS", "Water")
Numbers = list[float]

# Each function returns its results, and then each result's slopes.


def steam(pressure: float, temperature: float) -> tuple[Numbers, list[Numbers]]:
    water.update(cp.PT_INPUTS, pressure, temperature)
    slope = water.first_partial_deriv
    slopes = [[slope(of, cp.iP, cp.iT), slope(of, cp.iT, cp.iP)] for of in (cp.iHmass, cp.iSmass)]
    return [water.hmass(), water.smass()], slopes


def saturated(pressure: float) -> tuple[Numbers, Numbers]:
    results, slopes = [], []
    for quality, of in (0, cp.iHmass), (0, cp.iSmass), (1, cp.iHmass):
        water.update(cp.PQ_INPUTS, pressure, quality)
        results.append(water.keyed_output(of))
        slopes.append(water.first_saturation_deriv(of, cp.iP))
    return results, slopes


def enthalpy(pressure: float, entropy: float) -> tuple[float, Numbers]:
    water.update(cp.PSmass_INPUTS, pressure, entropy)
    return water.hmass(), [1 / water.rhomass(), water.T()]


def open_cycle() -> qrcuda.Model:
    return qrcuda.open(
        Path(__file__).with_suffix(".a4c"),
        functions={f.__name__: (f, True) for f in (steam, saturated, enthalpy)},
    )


if __name__ == "__main__":
    pressures = ["40 bar", "80 bar", "120 bar", "160 bar"]
    rows = open_cycle().sweep({"P_boiler": pressures}, ["efficiency", "quality"])
    for row in zip(pressures, rows["efficiency"], rows["quality"], strict=True):
        print("{:>7}: efficiency {:.4f}, quality {:.4f}".format(*row))
