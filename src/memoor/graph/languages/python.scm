[(comment) (pass_statement)] @noise
((expression_statement . [(string) (concatenated_string)] .) @noise (#not-match? @noise "^[rR]?[fFtT]"))
(decorator) @decorator

(function_definition) @function
(class_definition) @class
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)]) right: (_) @value) @type
(lambda) @scope

(assignment left: (identifier) @name) @variable
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name) (list_pattern (identifier) @name)]) @variable
(augmented_assignment left: (identifier) @name) @variable
