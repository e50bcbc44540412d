"""The one exception that stands for a user's mistake."""


class InputError(ValueError):
    """Bad input. The message names the place and the cause; commands print it with no traceback."""


class SlowPartWarning(UserWarning):
    """A user's function cannot be compiled, and runs as Python."""
