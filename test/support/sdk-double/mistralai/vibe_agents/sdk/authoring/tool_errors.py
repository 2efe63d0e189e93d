class ToolError(Exception):
    """Fails the call with a message that the model reads unchanged."""


class ToolFunctionError(Exception):
    """Carries, in `error`, what a tool's function raised."""

    def __init__(self, error):
        super().__init__(error)
        self.error = error
