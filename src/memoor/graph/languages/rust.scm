[(line_comment) (block_comment)] @noise
(attribute_item) @decorator
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import

[(function_item) (function_signature_item)] @function
(macro_definition name: (_) @declarator) @function
[(struct_item) (union_item)] @class
[(enum_item) (trait_item) (associated_type)] @type
(type_item type: (_) @value) @type
(mod_item body: (_)) @namespace
(impl_item type: (_) @declarator) @extension
[(const_item) (static_item) (field_declaration) (enum_variant)] @variable

(enum_variant body: (_) @scope)
[(closure_expression) (function_type)] @scope
[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @block

(parameter pattern: (_) @pattern) @local
(closure_parameters) @local
(let_declaration pattern: (_) @pattern) @local
(let_condition pattern: (_) @pattern) @local
((for_expression pattern: (_) @local value: (_) @value) (#set! then "[]"))
(match_pattern . (_) @local (#set! parameters))
((type_parameter bounds: (_)? @annotation) @local (#set! is_type))

(call_expression function: (_) @call)
(struct_expression name: (_) @call (#set! is_type))
(macro_invocation macro: (identifier) @call) @value
(token_tree (identifier) @call . (token_tree) @value)
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds (_) @base))
[(type_identifier) (scoped_type_identifier)] @uses
