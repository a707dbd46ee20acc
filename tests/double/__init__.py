"""A stand-in for CUDA, for testing how pinspec handles crashes, hangs and leaks with no GPU.

It says nothing about real CUDA. `install` points the runner at it, and `python -m double ARGS` is the
command line with it installed. PINSPEC_DOUBLE holds JSON that makes it misbehave:

    {"crash": CALL}, {"hang": CALL}, {"fail": CALL}   what that function does instead of its job
    {"once": PATH}       misbehave only in the process that manages to create this file
    {"corrupt": true}    copies of over 8 bytes lose their last byte
    {"log": PATH}        append "PID FUNCTION" for each call
    {"free": BYTES}, {"runtime": 13000}, {"attributes": {NAME: VALUE}}
"""

import os
from pathlib import Path

GPU_NAME = "Test double"


def install(set_attribute=setattr):
    from pinspec.runner import process

    set_attribute(process, "WORKER_MODULE", "double.worker")
    set_attribute(process, "cubins_for", lambda hello: {"kernels": os.devnull, "managed": os.devnull})


RUNTIME = str(Path(__file__).with_name("cuda.py"))
"""Any file will do for --runtime."""
