(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(field_definition property: (_) @name) @variable
(assignment_expression left: (member_expression object: (this) @receiver property: (_) @name)) @field
(class_heritage (_) @base)
