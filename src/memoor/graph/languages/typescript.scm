[(function_signature) (abstract_method_signature)] @function
(abstract_class_declaration) @class
[(interface_declaration) (enum_declaration) (type_alias_declaration)] @type
[(internal_module) (module)] @namespace

(public_field_definition value: [(arrow_function) (function_expression)]) @function
(public_field_definition) @variable
(class_body (method_signature) @function)
(interface_body [(method_signature) @function (property_signature) @variable])
(type_alias_declaration value: (object_type [(method_signature) @function (property_signature) @variable]))
(enum_body [(property_identifier) @variable @name (enum_assignment) @variable])

(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @field
((type_parameter name: (_) @local constraint: (_)? @annotation) (#set! is_type))
; Parameters of a type hide no name of the code around it.
[(function_type) (constructor_type) (call_signature) (construct_signature) (method_signature)] @scope

(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(type_alias_declaration value: (intersection_type [(type_identifier) (generic_type)] @base))
(type_alias_declaration value: (intersection_type (object_type [(method_signature) @function (property_signature) @variable])))
[(type_identifier) (nested_type_identifier)] @uses
