"""The results as tables, as files, and as one last line."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from gpu_check.checker import verdict


def row(*cells: object) -> str:
    plain = (" ".join(str(cell).split())[-300:] for cell in cells)
    escaped = ("".join("\\" * (c in "\\|<>[]`*") + c for c in text) for text in plain)
    return "| " + " | ".join(escaped) + " |\n"


def figures_heading(first: str, *others: str) -> str:
    return row(first, *others) + "|---|" + "--:|" * len(others) + "\n"


def checks_table(report: dict[str, Any]) -> str:
    card, cpu = report["devices"][0], report["cpu"]
    text = row("Stage", "Check", "Result", "Seconds", "Times the CPU", "Remark")
    text += "|---|---|---|--:|--:|---|\n"
    versions = f"driver for CUDA {card['driver_version']}, NVRTC {card['runtime_version']}"
    cudss = "with cuDSS" if report["has_cudss"] else "without cuDSS"
    text += row("machine", "GPU", card["name"], "", "", f"{versions}, {cudss}")
    text += row("machine", "CPU", cpu["name"], "", "", f"{cpu['threads']} threads")
    for result in report["results"]:
        ratio = f"{result['times_cpu']:.3g}" if "times_cpu" in result else ""
        seconds, remark = f"{result['seconds']:.1f}", result.get("remark", "")
        text += row(result["stage"], result["check"], verdict(result), seconds, ratio, remark)
    for stage in report["left_out"]:
        text += row(stage, "all", "left out", "", "", "not chosen with --stage")
    for name, value in report["cost_model"].items():
        text += row("cost model", name, f"{value:.3g}", "", "", "")
    return text


def sweep_figures(result: dict[str, Any], peak: float) -> dict[str, str]:
    sweep = result["sweep"]
    each, traffic = sweep["per_scenario"], sweep["bytes_per_second"]
    return {
        "Scenarios": f"{sweep['scenarios']:,}",
        "Scenarios a second": f"{sweep['scenarios_per_second']:,.0f}",
        "Times one CPU thread": f"{result['times_cpu']:.3g}",
        "Times all CPU threads": f"{sweep['times_all_threads']:.3g}",
        "Factorizations for each": f"{each['factorizations']:.2f}",
        "Residual passes for each": f"{each['residual_passes']:.2f}",
        "Bytes for each": f"{each['bytes']:,.0f}",
        "GB a second": f"{traffic / 1e9:.4g}",
        f"Of the peak, {peak / 1e9:.4g} GB a second": f"{traffic / peak:.1%}" if peak else "",
        "Seconds": f"{sweep['seconds']:.3f}",
        **{f"Seconds: {name}": f"{own:.3f}" for name, own in sweep["phase_seconds"].items()},
    }


def sweeps_table(report: dict[str, Any]) -> str:
    peak = report["devices"][0]["bytes_per_second"]
    columns = {r["check"]: sweep_figures(r, peak) for r in report["results"] if "sweep" in r}
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [row(name, *(column.get(name, "") for column in columns.values())) for name in names]
    return figures_heading("Sweep", *columns) + "".join(rows) if rows else ""


def tuning_table(report: dict[str, Any]) -> str:
    rows = [
        row(name, " ".join(best["options"]) or "the defaults", f"{best['gain']:.2f}")
        for name, best in report["tuning"].items()
    ]
    heading = row("Tuned", "Best options", "Times the defaults' speed") + "|---|---|--:|\n"
    return heading + "".join(rows) if rows else ""


def names_of(results: list[dict[str, Any]]) -> str:
    return ", ".join(f"{result['stage']}: {result['check']}" for result in results)


def last_line(report: dict[str, Any]) -> str:
    results = report["results"]
    passed, failed, not_run = (
        [result for result in results if verdict(result) == word]
        for word in ("passed", "FAILED", "NOT RUN")
    )
    outcome = "PASSED" if report["passed"] else "FAILED" if failed else "INCOMPLETE"
    sizes = ", at tiny sizes" if report["is_small"] else ""
    line = f"{outcome} on {report['devices'][0]['name']}{sizes}: "
    line += f"{len(passed)} of {len(results)} checks passed."
    if failed:
        line += f" Failed: {names_of(failed)}."
    for reason in dict.fromkeys(result["remark"] for result in not_run):
        line += f" Not run ({reason}): {names_of([r for r in not_run if r['remark'] == reason])}."
    if report["left_out"]:
        line += f" Left out with --stage: {', '.join(report['left_out'])}."
    return line


def markdown(report: dict[str, Any]) -> str:
    tables = (table(report) for table in (checks_table, sweeps_table, tuning_table))
    return "\n".join([*filter(None, tables), last_line(report), ""])


def save(report: dict[str, Any], folder: Path) -> None:
    for suffix, text in (("json", json.dumps(report, indent=1)), ("md", markdown(report))):
        draft = folder / f"gpu-check.{suffix}.part"
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(folder / f"gpu-check.{suffix}")
