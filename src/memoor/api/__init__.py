"""memoor's Python API. The command line and the MCP server are thin layers over it.

from memoor.api import Memoor

with Memoor("path/to/project") as memoor:
    memoor.remember("Prices are whole cents.", kind="convention", on=["src/cart.py::total"])
    for hit in memoor.recall("how do we store money?"):
        print(hit.judged.memory.text, hit.judged.state, hit.why)
"""

from memoor.api.memories import Memoor
from memoor.base.errors import MemoorError

__all__ = ["Memoor", "MemoorError"]
