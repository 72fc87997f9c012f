"""Sketches and fingerprints of the symbols in one file.

A fingerprint is `1-`, the sketch, and a digest of the symbol's tokens in their one spelling. The sketch is
cheap enough to compute for every symbol: it hashes how often certain characters occur outside comments,
docstrings and the symbol's own name. Both are kept in users' files, so neither definition may change.
"""

import re
import textwrap
import zlib
from functools import lru_cache
from itertools import takewhile
from operator import attrgetter

from tree_sitter import Node

from memoor.graph import tokens
from memoor.graph.outline import Outline, Scope
from memoor.graph.symbols import DIGEST_DIGITS, FINGERPRINT_VERSION, Fingerprint

Span = tuple[int, int]

# No formatter adds or removes these: none is part of a number, a string prefix or a common escape.
_COUNTED = b"ghiklmpqswyz=[*%@!:"
_UNCOUNTED = bytes(byte for byte in range(256) if bytes([byte]).lower() not in _COUNTED)
_LOWER_CASE = bytes(range(256)).lower()
_COUNTS = b"[%s]" % b", ".join([b"%d"] * len(_COUNTED))
_SPAN = attrgetter("byte_range")
_OWN_NAME = b"\x00"
_RECEIVER = re.compile(rb"(?<![\w.])(\w+)\s*\??\.\s*$")
_FOLLOWER = re.compile(rb"\s*(==|=>|.)", re.DOTALL)
_LOOK_BEHIND = 200
_MARKS = (tokens.STATEMENT_END, tokens.BLOCK_START, tokens.BLOCK_END)
_SLIGHT_TOKENS = 6
_SLIGHT_BYTES = 40


@lru_cache(maxsize=1024)
def _hash_of_counts(counted: bytes) -> str:
    return f"{zlib.crc32(_COUNTS % tuple(map(counted.count, _COUNTED))):08x}"


class Fingerprinter:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._language = outline.language
        self._code = bytearray(outline.source)
        for node in outline.noise:
            start, end = node.byte_range
            self._code[start:end] = b" " * (end - start)
        self._by_name: dict[str, list[Scope]] = {}
        self._member_bodies: dict[Scope, list[Node]] = {}
        for definition in outline.definitions:
            self._by_name.setdefault(definition.name, []).append(definition)
            if definition.role == "function" and definition.body:
                outer = definition.parent
                while outer and outer.role != "function":
                    if outer.kind in ("class", "type"):
                        self._member_bodies.setdefault(outer, []).append(definition.body)
                    outer = outer.parent

    def sketches(self) -> dict[str, str]:
        return {name: self._sketch(definitions) for name, definitions in self._by_name.items()}

    def fingerprint(self, name: str) -> Fingerprint | None:
        import hashlib  # slow to import, and indexing never needs it

        definitions = self._by_name.get(name)
        if not definitions:
            return None
        ignored = dict.fromkeys((node.id for node in self._outline.noise), b"")
        digest = hashlib.sha256()
        for definition in definitions:
            replaced = ignored | {body.id: b"" for body in self._member_bodies.get(definition, ())}
            replaced |= {node.id: _OWN_NAME for node in self._own_names(definition, self._spans(definition))}
            for part in self.parts(definition):
                for token in tokens.tokens(part, self._outline.source, self._language.spelling, replaced):
                    digest.update(b"%d:%s" % (len(token), token))
            digest.update(b" ".join(self._unparsed(definition)) + b";")
        value = f"{FINGERPRINT_VERSION}-{self._sketch(definitions)}{digest.hexdigest()[:DIGEST_DIGITS]}"
        return Fingerprint(value, all(self._is_trivial(definition, ignored) for definition in definitions))

    def _unparsed(self, definition: Scope) -> list[bytes]:
        """The tokens that the language's `prepare` has kept from the parser."""
        original, prepared = self._outline.unprepared, self._outline.source
        if original is None:
            return []
        pairs = (
            zip(original[start:end], prepared[start:end], strict=True)
            for start, end in self._spans(definition)
        )
        blanked = bytes(old if new in b" \n" else ord(" ") for pair in pairs for old, new in pair)
        return tokens.lexed(blanked)

    def source(self, name: str) -> str | None:
        """The text that the fingerprint of `name` watches."""
        definitions = self._by_name.get(name)
        return "\n".join(map(self._source, definitions)) + "\n" if definitions else None

    def header(self, name: str) -> bytes | None:
        """The first definition of `name` up to its body or value, without comments and decorators."""
        if name not in self._by_name:
            return None
        definition = self._by_name[name][0]
        spans = self._header_spans(definition, self.parts(definition))
        return b" ".join(self._code[start:end] for start, end in spans)

    def header_span(self, definition: Scope, parts: list[Node]) -> Span | tuple[None, None]:
        """Where the header can be read from the file without parsing, unless it has comments or gaps."""
        spans = self._header_spans(definition, parts)
        start, end = spans[0][0], spans[-1][1]
        has_gap = len(spans) > 1 and self._code[spans[-2][1] : spans[-1][0]].strip()
        return (
            (None, None)
            if has_gap or self._code[start:end] != self._outline.source[start:end]
            else (start, end)
        )

    def _header_spans(self, definition: Scope, parts: list[Node]) -> list[Span]:
        inside, start = definition.body or definition.value, definition.node.start_byte
        if definition.decorators:
            start = max(start, definition.decorators[-1].end_byte)
        shared = (
            [part.byte_range for part in parts[:-1] if part not in definition.decorators] if parts[1:] else []
        )
        return [*shared, (start, inside.start_byte if inside else definition.end)]

    def parts(self, definition: Scope) -> list[Node]:
        """The nodes that make up a definition: decorators, shared keywords, and its own."""
        node = definition.node
        if not definition.decorators and not self._language.declarators:
            return [node]
        parts = [decorator for decorator in definition.decorators if decorator.start_byte < node.start_byte]
        if node.type in self._language.declarators and (statement := node.parent):
            siblings = map(statement.child, range(statement.child_count))
            shared = takewhile(lambda sibling: sibling.type != node.type, siblings)
            parts += [sibling for sibling in shared if not tokens.is_comment(sibling)]
        return [*parts, node]

    def _source(self, definition: Scope) -> str:
        source, parts = self._outline.unprepared or self._outline.source, self.parts(definition)
        position = parts[0].start_byte
        line = source[source.rfind(b"\n", 0, position) + 1 : position]
        shown = [line[: len(line) - len(line.lstrip())]]
        for part in parts:
            gap = source[position : part.start_byte]
            shown.append(b" " if gap.strip() else gap)
            position = part.start_byte
            for body in self._member_bodies.get(definition, ()) if part is parts[-1] else ():
                shown += (source[position : body.start_byte].rstrip(), b" ...")
                position = body.end_byte
            shown.append(source[position : part.end_byte])
            position = part.end_byte
        return textwrap.dedent(b"".join(shown).decode("utf-8", "replace"))

    def _spans(self, definition: Scope) -> list[Span]:
        spans = list(map(_SPAN, self.parts(definition)))
        for body in self._member_bodies.get(definition, ()):
            start, end = spans.pop()
            spans += ((start, body.start_byte), (body.end_byte, end))
        return spans

    def _sketch(self, definitions: list[Scope]) -> str:
        code, pieces = self._code, []
        for definition in definitions:
            spans = self._spans(definition)
            names = self._own_names(definition, spans)
            for start, end in spans:
                position = start
                for name_start, name_end in map(_SPAN, names):
                    if position <= name_start < end:
                        pieces.append(code[position:name_start])
                        position = name_end
                pieces.append(code[position:end])
        joined = b"".join(pieces)
        if b"&" in joined:
            # Prettier writes a quote in a JSX attribute as an entity, or back.
            joined = joined.replace(b"&quot;", b"").replace(b"&apos;", b"")
        return _hash_of_counts(joined.translate(_LOWER_CASE, _UNCOUNTED))

    def _own_names(self, definition: Scope, spans: list[Span]) -> list[Node]:
        """Where the definition names itself, in order: what a rename would change."""
        if definition.name_node is None:
            return []
        found = [definition.name_node]
        mentions = None if definition.role == "variable" else self._mentions(definition, spans)
        if not mentions:
            return found
        header_end = definition.body.start_byte if definition.body else definition.end
        in_header = range(definition.name_node.start_byte, header_end)
        # A parameter or variable of the same name hides a function, except where it is plainly called.
        hidden = definition.role == "function" and any(
            not self._receiver(node) and (node.start_byte in in_header or self._follower(node) == b"=")
            for node in mentions
        )
        found += [node for node in mentions if self._is_own_name(definition, node, hidden)]
        return sorted(found, key=lambda node: node.start_byte)

    def _is_own_name(self, definition: Scope, node: Node, hidden: bool) -> bool:
        if receiver := self._receiver(node):
            return definition.kind == "method" and receiver in self._language.self_words
        if node.type not in self._language.names:
            return False
        if definition.name_node and node.start_byte < definition.name_node.start_byte:
            return self._follower(node) == b"." or definition.role != "function"  # `@total.setter`
        if definition.kind == "method":
            return self._language.bare_members == "methods" and self._follower(node) == b"("
        return not hidden or self._follower(node) == b"("

    def _mentions(self, definition: Scope, spans: list[Span]) -> list[Node]:
        """The tokens that spell the definition's name, apart from the one that defines it."""
        assert definition.name_node
        name = definition.name.rpartition(".")[2].encode()
        first, last = definition.name_node.byte_range
        found = []
        for start, end in spans if name else ():
            position = self._code.find(name, start, end)
            while position >= 0:
                span = (position, position + len(name))
                node = (
                    None if first <= position < last else self._outline.root.descendant_for_byte_range(*span)
                )
                if node and node.byte_range == span and "string" not in node.type and node.type != "jsx_text":
                    found.append(node)
                position = self._code.find(name, span[1], end)
        return found

    def _receiver(self, node: Node) -> str:
        """The word before the dot that precedes `node`: "?" for any other expression, "" with no dot."""
        before = bytes(self._code[max(0, node.start_byte - _LOOK_BEHIND) : node.start_byte]).rstrip()
        if not before.endswith(b".") or before.endswith(b"..."):
            return ""
        match = _RECEIVER.search(before)
        return match[1].decode() if match else "?"

    def _follower(self, node: Node) -> bytes:
        match = _FOLLOWER.match(self._code, node.end_byte)
        return bytes(match[1]) if match else b""

    def _is_trivial(self, definition: Scope, ignored: dict[int, bytes]) -> bool:
        """Whether the body is empty, or one statement that names or throws something and computes nothing."""
        body = definition.body or definition.value
        found = tokens.tokens(body, self._outline.source, self._language.spelling, ignored) if body else []
        words = [token for token in found if token not in _MARKS]
        if found.count(tokens.STATEMENT_END) > 1:
            return False
        if words[:1] in ([b"raise"], [b"throw"]):
            return len(words) <= _SLIGHT_TOKENS
        if words[:1] == [b"return"]:
            del words[0]
        if words in ([b"[", b"]"], [b"{", b"}"], [b"(", b")"], [b"..."]):
            return True
        values = [word for word in words[words[:1] == [b"-"] :] if word != b"."]
        is_path = len(values) <= words.count(b".") + 1
        return is_path and len(words) <= _SLIGHT_TOKENS and sum(map(len, words)) <= _SLIGHT_BYTES
