"""Shares what was read of a model among solver objects and sweeps.

Each thread keeps only its last model, as the rows may keep a model alive.
"""

import threading
import weakref
from typing import NamedTuple

from qrcuda.pyomo._contents import Contents
from qrcuda.pyomo._rows import Rows


class Reading(NamedTuple):
    model: "weakref.ref[object]"
    rows: Rows


_last = threading.local()


def reading_of(contents: Contents, own: Reading | None = None) -> Reading:
    """The caller's `own` if that still serves, else this thread's last, else a new one."""
    model = contents.model()
    for reading in (own, getattr(_last, "reading", None)):
        if reading and reading.model() is model and not reading.rows.is_mostly_outdated():
            break
    else:
        reading = Reading(weakref.ref(model), Rows())
    reading.rows.notice_changes()
    _last.reading = reading
    return reading
