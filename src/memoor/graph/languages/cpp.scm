[(using_declaration) (namespace_alias_definition)] @import
(namespace_definition name: (_) @declarator) @region
(template_parameter_list) @decorator

((class_specifier name: (_) @declarator body: (_)) @class (#set! lifted))
(field_declaration type: (_) @annotation declarator: (_) @declarator . default_value: (_) @value) @variable @pattern
(alias_declaration type: (_) @value) @type

[(lambda_expression) (friend_declaration)] @scope
[(for_range_loop) (catch_clause) (if_statement) (while_statement)] @block
[(optional_parameter_declaration) (for_range_loop)] @local @pattern
(type_parameter_declaration (type_identifier) @local (#set! is_type))
(optional_type_parameter_declaration name: (_) @local (#set! is_type))

(new_expression type: (_) @call (#set! is_type))
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(qualified_identifier) @uses
