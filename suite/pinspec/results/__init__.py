"""The result file format, and the verdicts drawn from it."""
