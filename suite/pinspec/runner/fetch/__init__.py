"""Get more runtimes and drivers into the cache."""

from pinspec.runner.fetch.choose import fetch, newest_of_each_major

__all__ = ["fetch", "newest_of_each_major"]
