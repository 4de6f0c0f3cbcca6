"""The outside functions that a model is opened with."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from qrcuda._errors import InputError

Library = str | os.PathLike[str]
#: By itself, with its gradient, or with True if it returns its results and then their slopes.
Function = Callable[..., Any] | tuple[Callable[..., Any], Callable[..., Any] | bool]
Source = Library | Mapping[str, Function]


def split(given: Source | Iterable[Source] | None) -> tuple[dict[str, tuple[Any, Any]], list[str]]:
    """Python's functions with their gradients, and the libraries."""
    functions: dict[str, tuple[Any, Any]] = {}
    libraries = []
    is_one = isinstance(given, str | os.PathLike | Mapping) or not isinstance(given, Iterable)
    sources: Any = [] if given is None else [given] if is_one else given
    for source in sources:
        if isinstance(source, Mapping):
            functions.update((name, _pair(name, one)) for name, one in source.items())
        elif isinstance(source, str | os.PathLike):
            libraries.append(os.fspath(source))
        else:
            raise InputError(f"functions= takes a dict by name, or a library, not {source!r}")
    return functions, libraries


def _pair(name: str, given: Any) -> tuple[Any, Any]:
    if callable(given):
        return given, None
    match given:
        case (value, gradient) if callable(value) and (callable(gradient) or gradient is True):
            return value, gradient
    raise InputError(f"{name} must be a function, or a function and its gradient, not {given!r}")
