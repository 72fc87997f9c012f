; A name in lower case is an element of the page, not a component.
((jsx_opening_element name: (_) @call) (#not-match? @call "^[a-z][^.]*$"))
((jsx_self_closing_element name: (_) @call) (#not-match? @call "^[a-z][^.]*$"))
