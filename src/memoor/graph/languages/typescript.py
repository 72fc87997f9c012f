"""JavaScript, TypeScript and TSX."""

import tree_sitter_javascript
import tree_sitter_typescript

from memoor.graph.languages.description import Language
from memoor.graph.languages.typescript_spelling import SPELLING


def _place(assigned: str) -> str | None:
    parts = assigned.split(".")
    if parts[:2] == ["module", "exports"]:
        del parts[0]
    if parts[0] == "this" or not all(part.replace("$", "_").isidentifier() for part in parts):
        return None
    return ".".join(part for part in parts[parts[0] == "exports" :] if part != "prototype") or "default"


JAVASCRIPT = Language(
    grammar=tree_sitter_javascript.language,
    queries=("ecmascript.scm", "javascript.scm"),
    spelling=SPELLING,
    names=frozenset(["identifier", "type_identifier"]),
    self_words=frozenset(["this"]),
    place=_place,
    declarators=frozenset(["variable_declarator"]),
)
TYPESCRIPT = JAVASCRIPT._replace(
    grammar=tree_sitter_typescript.language_typescript, queries=("ecmascript.scm", "typescript.scm")
)
TSX = TYPESCRIPT._replace(grammar=tree_sitter_typescript.language_tsx)
