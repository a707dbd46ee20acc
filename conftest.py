"""Loads the plugin from this checkout even where pinspec is not installed."""

pytest_plugins = ["pinspec.plugin", "pytester"]
