"""A progress bar for a sweep."""

import sys
import time

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN = 0.1
_WIDTH = 30


class Bar:
    """Draws on standard error, once the work has lasted `delay` seconds."""

    def __init__(self, delay: float) -> None:
        self._next = time.monotonic() + delay
        self._is_drawn = False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() < self._next and not (self._is_drawn and done == total):
            return
        self._next, self._is_drawn = time.monotonic() + _SECONDS_BETWEEN, True
        filled = "#" * (_WIDTH * done // total)
        print(
            f"\r[{filled:{_WIDTH}}] {done:,} of {total:,} rows", end="", file=sys.stderr, flush=True
        )

    def close(self) -> None:
        if self._is_drawn:
            print(file=sys.stderr)


def bar_for(progress: bool | None) -> Bar | None:
    """By default there is one on long work, if a terminal or a notebook shows it."""
    if progress is not None:
        return Bar(0) if progress else None
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return Bar(_QUIET_SECONDS) if is_watched else None
