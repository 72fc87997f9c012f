(comment) @noise
(attribute) @decorator
(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)
[(compilation_unit) (using_directive) (namespace_declaration) (file_scoped_namespace_declaration)] @import

[(class_declaration) (struct_declaration) (record_declaration) (interface_declaration)] @class
[(enum_declaration) (delegate_declaration)] @type
(method_declaration returns: (_) @annotation) @function
(local_function_statement type: (_) @annotation) @function
(constructor_declaration) @function
(property_declaration type: (_) @annotation [accessors: (_) value: (arrow_expression_clause)] @body) @function
[(event_declaration) (enum_member_declaration)] @variable
(field_declaration (variable_declaration type: (_) @annotation (variable_declarator name: (_) @name @pattern (_)? @value))) @variable
(event_field_declaration (variable_declaration type: (_) @annotation (variable_declarator name: (_) @name @pattern))) @variable
(record_declaration (parameter_list (parameter) @variable))

[(lambda_expression) (anonymous_method_expression) (indexer_declaration) (operator_declaration)] @scope
[(conversion_operator_declaration) (destructor_declaration) (query_expression)] @scope
[(block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_section) (switch_expression_arm)] @block

[(variable_declaration) (foreach_statement) (parameter_list)] @local @pattern
[(declaration_expression) (declaration_pattern) (catch_declaration name: (_)) (implicit_parameter) (from_clause)] @local
(type_parameter name: (_) @local (#set! is_type))

(invocation_expression function: (_) @call)
(object_creation_expression type: (_) @call (#set! is_type))
(base_list [(identifier) @base (qualified_name) @base (generic_name) @base (primary_constructor_base_type type: (_) @base)])
(parameter type: (_) @uses)
(variable_declaration type: (_) @uses)
(property_declaration type: (_) @uses)
(method_declaration returns: (_) @uses)
(cast_expression type: (_) @uses)
(declaration_pattern type: (_) @uses)
(catch_declaration type: (_) @uses)
(typeof_expression type: (_) @uses)
(type_argument_list) @uses
(compilation_unit . (global_statement) @entry)
