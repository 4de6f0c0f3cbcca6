from qrcuda._report import Report


class InputError(ValueError):
    """A mistake in a model, a name, a value or an option."""


class UnknownName(InputError, KeyError):
    """The model has no number of that name."""

    def __str__(self) -> str:
        return str(self.args[0])  # A KeyError would quote it.


class NotSolved(RuntimeError):
    """No solution was found. `report` has the status and the diagnosis."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return self.report.message


class MethodFailed(NotSolved):
    """A method of the model ended with an ASSERT, a STOP or an error."""
