"""Messages for the user, which never mix with results."""

import sys
from contextlib import suppress


def warn(message: str) -> None:
    say(f"xinda: {message}")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_finding(*parts: object) -> None:
    """A reader such as `head` may leave early, and the exit status must still tell the result."""
    with suppress(BrokenPipeError):
        print(*parts, sep=": ")
