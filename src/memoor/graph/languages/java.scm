[(line_comment) (block_comment)] @noise
[(annotation) (marker_annotation)] @decorator
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import

[(class_declaration) (record_declaration)] @class
[(interface_declaration) (enum_declaration) (annotation_type_declaration)] @type
(object_creation_expression type: (_) @declarator (class_body) @body) @class
(method_declaration type: (_) @annotation) @function
[(constructor_declaration) (compact_constructor_declaration) (annotation_type_element_declaration)] @function
(field_declaration (variable_declarator name: (_) @name @pattern value: (_)? @value)) @variable
(constant_declaration (variable_declarator name: (_) @name @pattern value: (_)? @value)) @variable
(enum_declaration name: (_) @annotation body: (enum_body (enum_constant) @variable))
(record_declaration parameters: (formal_parameters (formal_parameter type: (_) @annotation) @function))

(class_body (block) @scope)
[(lambda_expression) (static_initializer)] @scope
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_rule)] @block

(local_variable_declaration type: (_) @annotation declarator: (_) @local)
[(formal_parameter) (resource name: (_))] @local
(catch_formal_parameter (catch_type) @annotation name: (_) @local)
(spread_parameter (variable_declarator) @local)
((enhanced_for_statement type: (_) @annotation name: (_) @local) (#not-eq? @annotation "var"))
((enhanced_for_statement type: (_) @word name: (_) @local value: (_) @value) (#eq? @word "var") (#set! then "[]"))
(instanceof_expression right: (_) @annotation name: (_) @local)
(type_pattern . (_) @annotation (identifier) @local)
(record_pattern_component . (_) @annotation (identifier) @local)
(lambda_expression parameters: (identifier) @local)
(inferred_parameters (identifier) @local)
(type_parameter (type_identifier) @local (type_bound)? @annotation (#set! is_type))

(method_invocation name: (_) @call arguments: (_) @value)
(object_creation_expression type: (_) @call (#set! is_type))
(explicit_constructor_invocation constructor: (super) @call)
(method_reference) @call
(annotation name: (_) @call (#set! is_type))
(marker_annotation name: (_) @call (#set! is_type))
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(object_creation_expression type: (_) @base (class_body))
[(type_identifier) (scoped_type_identifier)] @uses
