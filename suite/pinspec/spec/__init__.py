"""Turns YAML into validated specs and their cases."""

SUFFIXES = (".yaml", ".yml")
