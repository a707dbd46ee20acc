"""Turns result files into tables, comparisons and the page."""
