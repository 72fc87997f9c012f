"""Python."""

import tree_sitter_python

from memoor.graph.languages.description import Language
from memoor.graph.languages.python_spelling import SPELLING

PYTHON = Language(
    grammar=tree_sitter_python.language,
    queries=("python.scm",),
    spelling=SPELLING,
    names=frozenset(["identifier"]),
    self_words=frozenset(["self", "cls"]),
)
