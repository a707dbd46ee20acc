"""Get more runtimes and drivers into the cache."""

from pinspec.runner.fetch.choose import fetch

__all__ = ["fetch"]
