"""The parts of gpu-check. They must run on Python 3.8, with its standard library alone."""
