"""The Python API that the front ends call, and the only wiring between features."""
