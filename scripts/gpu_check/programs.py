"""The stages that run test programs."""

from __future__ import annotations

import shutil

from gpu_check.checker import BUILD, Checker, NotRun, has_cudss, require


def self_test(checker: Checker) -> None:
    devices = checker.qrcuda("devices")["devices"]
    faults = [device["self_test"] for device in devices if device["self_test"] != "passed"]
    require(devices and not faults, "; ".join(faults))


def run_program(checker: Checker, *command: object) -> None:
    checker.run(*command)


def sanitize(checker: Checker, tool: str, tests: str) -> None:
    if not shutil.which("compute-sanitizer"):
        raise NotRun("compute-sanitizer is not on PATH")
    leaks = ["--leak-check=full"] if tool == "memcheck" else []
    command = ["compute-sanitizer", f"--tool={tool}", *leaks, "--error-exitcode=1"]
    checker.run(*command, BUILD / "bin/test_device", tests)


def note_cudss(checker: Checker, name: str) -> None:
    """The device tests pass without it, by leaving it out."""
    if not has_cudss():
        checker.record(name, passed=False, ran=False, remark="cuDSS is missing")


def self_test_stage(checker: Checker) -> None:
    checker.check("a kernel on each device", self_test)


def kernels_stage(checker: Checker) -> None:
    tests = "products on the device*" if checker.is_small else "~[stand-in]"
    checker.check("device tests", run_program, BUILD / "bin/test_device", tests)
    suites = ["mwcol"] if checker.is_small else []
    checker.check("plugin tests", run_program, BUILD / "bin/test_plugin", "cuda", *suites)
    note_cudss(checker, "device tests of cuDSS")


def sanitizers_stage(checker: Checker) -> None:
    tests = "products on the device*"
    if not checker.is_small:
        tests = "generated kernels*,directions found*,a sweep on the device*"
    for tool in ("memcheck", "racecheck", "initcheck", "synccheck"):
        checker.check(tool, sanitize, tool, tests)
    note_cudss(checker, "sanitizers on cuDSS")
