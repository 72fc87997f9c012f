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
