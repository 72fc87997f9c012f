"""Memory for coding assistants, moored to the code. The Python API is `memoor.api`."""

__version__ = "0.1.0"
