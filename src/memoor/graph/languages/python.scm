[(comment) (pass_statement)] @noise
((expression_statement . [(string) (concatenated_string)] .) @noise (#not-match? @noise "^[rR]?[fFtT]"))
(decorator) @decorator

(function_definition) @function
(class_definition) @class
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)]) right: (_) @value) @type
[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

(assignment left: (identifier) @name) @variable
(assignment left: [(pattern_list (identifier) @name) (tuple_pattern (identifier) @name) (list_pattern (identifier) @name)]) @variable
((augmented_assignment left: (identifier) @name) @variable (#set! unknown))
(assignment left: (attribute object: (identifier) @receiver attribute: (identifier) @name)) @field

((parameters) @local (#set! parameters))
[(lambda_parameters) (named_expression)] @local
([(for_statement) (for_in_clause)] @local (#set! then "[]"))
(with_item value: (as_pattern . (_) @value alias: (as_pattern_target (_) @local)) (#set! then "__enter__ ()"))
(except_clause value: (as_pattern . (_) @annotation alias: (as_pattern_target (_) @local)))
(case_pattern (dotted_name . (identifier) @local .))

[(import_statement) (import_from_statement)] @import
(call function: (_) @call)
(decorator [(identifier) (attribute)] @call)
(class_definition superclasses: (argument_list [(identifier) @base (attribute) @base (subscript value: (_) @base)]))
(type) @uses
(except_clause value: [(identifier) @uses (attribute) @uses (tuple) @uses (as_pattern . (_) @uses)])
(raise_statement . [(identifier) (attribute)] @uses)
(return_statement (_) @return)
((yield (_) @return) @whole (#not-match? @whole "^yield\\s+from\\b") (#set! then "(yielded)"))
(module (if_statement condition: (comparison_operator . (identifier) @name) @entry) (#eq? @name "__name__"))
