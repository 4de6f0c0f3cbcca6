"""Finds the compiled module, which a copy of the package in the source tree does not hold."""

import os
import sys
from importlib.machinery import PathFinder


def _other_copies() -> list[str]:
    """Where the package may be installed: on Python's path, or with the program."""
    import shutil

    roots = list(sys.path)
    if program := shutil.which("qrcuda"):
        prefix = os.path.dirname(os.path.dirname(os.path.realpath(program)))
        roots.append(os.path.join(prefix, "lib", "python3", "dist-packages"))
    return [os.path.join(root, "qrcuda") for root in roots]


def require() -> None:
    """After this, `qrcuda._core` can be imported."""
    folders = sys.modules["qrcuda"].__path__
    if PathFinder.find_spec("qrcuda._core", folders):
        return
    for folder in _other_copies():
        if PathFinder.find_spec("qrcuda._core", [folder]):
            folders.append(folder)
            return
    raise ImportError(
        f"qrcuda's compiled module is not installed for {sys.executable}; "
        "run `pip install .` in qrcuda's source folder"
    )
