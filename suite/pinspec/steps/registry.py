"""Every step, by name. Importing a step's module enters it."""

from pinspec.steps import allocation, copies, data, kernels, managed, measure, pinning, state, streams, system
from pinspec.steps.base import STEPS, read_step

__all__ = ["MODULES", "STEPS", "read_step"]

MODULES = (allocation, pinning, data, copies, kernels, streams, managed, system, state, measure)
"""In the order of the reference."""
