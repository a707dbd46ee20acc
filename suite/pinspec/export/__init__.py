"""Prints a plan as CUDA C++."""
