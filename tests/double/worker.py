"""The real worker, with the double in place of both libraries."""

import runpy

from double.cuda import Library
from pinspec.worker import libraries

library = Library()
libraries._load = lambda path, symbol, role: library
runpy.run_module("pinspec.worker", run_name="__main__")
