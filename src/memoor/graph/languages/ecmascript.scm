; What JavaScript and TypeScript share.

(comment) @noise
(decorator) @decorator

[(function_declaration) (generator_function_declaration)] @function
(class_declaration) @class
(class name: (_) @name) @class
(class_body (method_definition) @function)
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name) @variable
(variable_declarator name: (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])) @variable
(variable_declarator name: (array_pattern (identifier) @name)) @variable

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

[(arrow_function) (function_expression) (generator_function) (class) (for_statement) (for_in_statement)] @scope
