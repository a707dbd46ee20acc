"""A declarative conformance and benchmark suite for CUDA host memory."""

__version__ = "0.1.0"
