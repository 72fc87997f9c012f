; What C and C++ share.

; A prefix is repeated when its string is split, so the sketch must not count it.
[(comment) "L\""] @noise
(preproc_include) @import

(preproc_function_def value: (_)? @body) @function
(preproc_def value: (_)) @variable
(function_definition type: (_)? @annotation declarator: (_) @declarator) @function
(type_definition type: [(struct_specifier !name) (union_specifier !name) (enum_specifier !name)] @body declarator: (_) @declarator) @class
(type_definition type: (_) @value declarator: (_) @declarator) @type
([(struct_specifier name: (_) @declarator body: (_)) (union_specifier name: (_) @declarator body: (_))] @class (#set! lifted))
((enum_specifier name: (_) @declarator body: (_)) @type (#set! lifted))
(declaration declarator: (init_declarator value: (_) @value) @declarator) @variable @pattern
(declaration type: (_)? @annotation declarator: (_) @declarator) @variable @pattern
(field_declaration type: (_)? @annotation declarator: (_) @declarator) @variable @pattern
(enumerator) @variable

[(struct_specifier !name) (union_specifier !name)] @scope
(function_declarator declarator: (parenthesized_declarator)) @scope
[(compound_statement) (for_statement)] @block
(parameter_declaration) @local @pattern

(call_expression function: (_) @call)
(type_identifier) @uses
