"""Importing this registers qrcuda with Pyomo, as `import qrcuda.pyomo` does.

It also serves an older Pyomo, or a Python that qrcuda was not built for, by way of the program.
"""

import logging
from typing import Any

from pyomo.opt import SolverFactory

Qrcuda: Any
try:
    import qrcuda.pyomo

    Qrcuda = qrcuda.pyomo.LegacyQrcuda
except ImportError as reason:
    from qrcuda._by_file import QrcudaByFile

    logging.getLogger("qrcuda").warning("qrcuda will solve through files, more slowly: %s", reason)
    Qrcuda = QrcudaByFile
    SolverFactory.register("qrcuda", doc="qrcuda, for square systems of equations")(Qrcuda)
