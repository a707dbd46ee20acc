"""Facts about the libraries under test, and the kernels' source."""
