"""The one error that Xinda raises for bad input."""


class XindaError(Exception):
    """Something the user can mend. The message names the file, the cause and the remedy."""
