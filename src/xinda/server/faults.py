"""Log a fault of the server's own, without its message, which may quote a user's text."""

import logging
import traceback


def log_fault(error: Exception) -> str:
    """Returns what to tell the client."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("xinda").error("%s in:\n%s", type(error).__name__, frames)
    return "the server failed; its log says where"
