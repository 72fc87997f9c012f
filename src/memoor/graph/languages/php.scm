(comment) @noise
(attribute) @decorator
(namespace_definition name: (_) @package)
[(program) (namespace_use_clause)] @import

[(class_declaration) (trait_declaration)] @class
[(interface_declaration) (enum_declaration)] @type
(anonymous_class [(base_clause . (_) @declarator) (class_interface_clause . (_) @declarator)]) @class
[(function_definition) (method_declaration)] @function
(property_declaration (property_element name: (_) @name @pattern default_value: (_)? @value)) @variable
(const_declaration (const_element . (name) @name @pattern (_) @value)) @variable
((enum_case) @variable (#set! unknown))

((anonymous_class) @scope (#set! unknown))
[(anonymous_function) (arrow_function)] @scope

[(simple_parameter) (property_promotion_parameter) (catch_clause name: (_))] @local
(property_promotion_parameter name: (variable_name) @name) @field
(variadic_parameter name: (_) @local)
(assignment_expression left: (variable_name)) @local
(foreach_statement "as" . [(variable_name) @local (pair (variable_name) @local) (by_ref (variable_name) @local)])
(list_literal (variable_name) @local)

(function_call_expression function: [(name) (qualified_name)] @call)
(member_call_expression object: (_) @receiver name: (name) @call)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call)
(scoped_call_expression scope: (_) @receiver name: (name) @call)
(object_creation_expression . [(name) (qualified_name)] @call)
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base (#set! mixin))
(named_type) @uses
(class_constant_access_expression . [(name) (qualified_name)] @uses)
(binary_expression operator: "instanceof" right: [(name) (qualified_name)] @uses)
