"""Pyomo's way to any AMPL solver: write a file, and run the program."""

from typing import Any

from pyomo.common.config import ConfigDict
from pyomo.core.base.block import Block, BlockData
from pyomo.solvers.plugins.solvers.ASL import ASL

from qrcuda._parts import is_part


class QrcudaByFile(ASL):  # type: ignore[misc]
    """The qrcuda program, through the AMPL solver protocol."""

    def __init__(self, **keywords: Any) -> None:
        # IDAES configures the writer of Pyomo's newer interfaces; the older one needs none of it.
        self.config = ConfigDict()
        self.config.declare("writer_config", ConfigDict(implicit=True))
        self.config.writer_config.set_value(keywords.pop("writer_config", None))
        super().__init__(**keywords)
        self.options.solver = "qrcuda"

    def solve(self, *arguments: Any, **keywords: Any) -> Any:
        # A diagnosis is of little use without the model's own names.
        keywords.setdefault("symbolic_solver_labels", True)
        blocks = [block for block in arguments if isinstance(block, BlockData | Block)]
        if "underspecified" not in self.options and any(map(is_part, blocks)):
            keywords["options"] = {"underspecified": "hold", **(keywords.get("options") or {})}
        return super().solve(*arguments, **keywords)
