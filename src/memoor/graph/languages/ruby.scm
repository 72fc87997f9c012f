[(comment) "then"] @noise
((call !receiver method: (identifier) @word) @import (#any-of? @word "require" "require_relative"))

(class name: (_) @declarator) @class
(module name: (_) @declarator) @class
(method) @function
(singleton_method object: (self)) @function
(assignment left: (constant) @name) @variable
((call !receiver method: (identifier) @word arguments: (argument_list (simple_symbol) @declarator @function))
 (#any-of? @word "attr_reader" "attr_accessor"))

; In these blocks `self` is another object.
((call method: (identifier) @word block: (_) @scope) (#match? @word "^((instance|class|module)_(eval|exec)|new|define)$") (#set! unknown))
((singleton_method) @scope (#set! unknown))
[(block) (do_block) (lambda)] @block

((assignment left: (identifier)) @local (#set! hoisted))
((operator_assignment left: (identifier)) @local (#set! hoisted))
(assignment left: (instance_variable) @name) @field
(operator_assignment left: (instance_variable) @name) @field
[(method_parameters) (block_parameters) (lambda_parameters) (exception_variable)] @local
((left_assignment_list) @local (#set! hoisted))
(for pattern: (identifier) @local)

(call operator: _ @value method: (identifier) @call)
(call !receiver method: (identifier) @call) @value
(super) @call
; A name that is no variable is a call.
(call receiver: (identifier) @call (#set! unless_local))
(body_statement (identifier) @call (#set! unless_local))
(block_body (identifier) @call (#set! unless_local))
(then (identifier) @call (#set! unless_local))
(else (identifier) @call (#set! unless_local))
(argument_list (identifier) @call (#set! unless_local))
(assignment right: (identifier) @call (#set! unless_local))

(superclass [(constant) (scope_resolution)] @base)
((call !receiver method: (_) @word arguments: (argument_list [(constant) (scope_resolution)] @base)) (#eq? @word "include") (#set! mixin))
[(constant) (scope_resolution)] @uses
