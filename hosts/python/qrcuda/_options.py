from collections.abc import Mapping
from typing import Any

Settings = list[tuple[str, str]]


def settings_of(options: Mapping[str, Any]) -> Settings:
    """The options as the C API takes them. None stands for the default."""
    return [(key, str(value)) for key, value in options.items() if value is not None]
