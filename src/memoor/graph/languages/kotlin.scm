[(line_comment) (block_comment)] @noise
(annotation) @decorator
(package_header (qualified_identifier) @package)
(import) @import

(class_declaration "interface" [(class_body) (enum_class_body)]? @body) @type
(class_declaration [(class_body) (enum_class_body)]? @body) @class
(object_declaration (class_body)? @body) @class
(object_literal (delegation_specifiers) @declarator (class_body) @body) @class
(type_alias type: (_) @name (user_type)? @value) @type
(function_declaration name: (_) @declarator [(user_type) (nullable_type)]? @annotation (function_body)? @body) @function
((secondary_constructor (block)? @body) @function (#set! name "constructor"))
(property_declaration (variable_declaration . (identifier) @name) "=" . (_) @value) @variable @pattern
(property_declaration (variable_declaration . (identifier) @name)) @variable @pattern
(class_parameter ["val" "var"] . (identifier) @name) @variable @pattern
(enum_entry (identifier) @name) @variable

; These lambdas have a receiver of their own.
((call_expression . (_) @callee (annotated_lambda (lambda_literal) @scope))
 (#match? @callee "(^|[.\\s])(apply|run|build[A-Z]\\w*)$|^with\\(") (#set! unknown))
[(lambda_literal) (anonymous_function) (anonymous_initializer) (getter) (setter) (function_type)] @scope
[(block) (for_statement) (catch_block) (when_expression)] @block

[(parameter) (catch_block) (for_statement)] @local @pattern
(lambda_parameters (variable_declaration) @local @pattern)
(when_subject (variable_declaration) @local @pattern)
(multi_variable_declaration (variable_declaration) @local @pattern)
(type_parameter (identifier) @local (user_type)? @annotation (#set! is_type))

(call_expression . (_) @call . (_) @value)
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation . (user_type) @base)])
(constructor_invocation (user_type) @call)
(user_type) @uses
