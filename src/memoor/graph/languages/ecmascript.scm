; What JavaScript and TypeScript share.

(comment) @noise
(decorator) @decorator

[(import_statement) (export_statement)] @import
((call_expression function: [(identifier) (import)] @name) @import (#any-of? @name "require" "import"))
; These come before the definitions because they name something that is defined elsewhere.
((variable_declarator value: [(call_expression) (member_expression)] @value) @local (#match? @value "^require\\("))
((assignment_expression left: (member_expression) @place right: (identifier)) @import (#match? @place "^(module\\.)?exports\\b"))
((assignment_expression left: (member_expression) @place right: (object)) @import (#eq? @place "module.exports"))

[(function_declaration) (generator_function_declaration)] @function
(class_declaration) @class
(class name: (_) @name) @class
(class_body (method_definition) @function)
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declaration (variable_declarator name: (identifier) @name) @variable (#set! hoisted))
(variable_declarator name: (identifier) @name) @variable
(variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])) @variable
(variable_declarator name: (array_pattern (identifier) @name)) @variable
(variable_declarator name: [(object_pattern) (array_pattern)] @pattern) @local

(export_statement value: [(arrow_function) (function_expression) (generator_function)] @function (#set! name "default"))
(export_statement value: (class) @class (#set! name "default"))
(export_statement value: [(object) (array) (call_expression) (new_expression)] @variable @value (#set! name "default"))

(assignment_expression left: (member_expression) @place right: [(arrow_function) (function_expression) (generator_function)]) @function
(assignment_expression left: (member_expression) @place right: (class)) @class
((assignment_expression left: (member_expression) @place right: (object)) @exports (#eq? @place "module.exports"))
((assignment_expression left: (member_expression) @place) @variable (#match? @place "^(module\\.)?exports\\b"))

(object (method_definition) @member)
(pair key: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @member
(pair key: (_) @name value: (object)) @key

[(arrow_function) (function_expression) (generator_function) (class)] @scope
[(for_statement) (for_in_statement)] @loop
[(statement_block) (catch_clause) (switch_body)] @block

(formal_parameters) @local
(arrow_function parameter: (_) @local (#set! parameters))
(catch_clause parameter: (_) @local)
(for_in_statement left: (_) @local operator: "of" right: (_) @value (#set! then "[]"))
(for_in_statement left: (_) @local operator: "in")
(assignment_expression left: (identifier)) @assign

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator [(identifier) (member_expression)] @call)
(return_statement (_) @return)
(hash_bang_line) @entry
