"""Messages for the user, which never mix with results."""

import sys


def warn(message: str) -> None:
    say(f"xinda: {message}")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
