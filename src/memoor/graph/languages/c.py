"""C. Apart from `c_family`, so that reading C++ does not load this grammar."""

import tree_sitter_c

from memoor.graph.languages.c_family import c_like

C = c_like(tree_sitter_c.language)
