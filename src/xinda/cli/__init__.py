"""The `xinda` command."""

from xinda.cli.app import main

__all__ = ["main"]
