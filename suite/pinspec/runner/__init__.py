"""Finds targets and runs cases on them."""
