(comment) @noise
(package_clause (package_identifier) @package)
(import_spec) @import

(function_declaration result: (_)? @annotation) @function
(method_declaration receiver: (_) @declarator result: (_)? @annotation) @function
(method_elem result: (_)? @annotation) @function
(type_spec type: (struct_type) @body) @class
(type_spec type: (interface_type) @body) @type
(type_spec) @type
(type_alias type: (_) @value) @type
(var_spec (identifier) @name) @variable @pattern
(const_spec (identifier) @name) @variable @pattern
(field_declaration (field_identifier) @name @pattern) @variable
(field_declaration !name type: (_) @declarator) @variable
(field_declaration !name type: (_) @base)
(interface_type (type_elem . (_) @base .))

; The members of a type without a name are no symbols.
[(struct_type) (interface_type) (func_literal) (function_type)] @scope
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)] @block
[(expression_case) (type_case) (default_case) (communication_case)] @block

[(parameter_declaration) (variadic_parameter_declaration) (short_var_declaration) (range_clause) (receive_statement)] @local @pattern
(type_parameter_declaration name: (identifier) @local (#set! is_type))
(type_switch_statement alias: (expression_list (identifier) @local))

(call_expression function: (_) @call)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @call (#set! is_type))
; With one argument, a call of a generic function reads as a conversion.
(type_conversion_expression type: (generic_type) @call)
[(type_identifier) (qualified_type)] @uses
