"""Telling when a prompt states something that is meant to last. It reads English, and errs towards silence."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memoor.base.redaction import scrub
from memoor.base.words import terms
from memoor.learn import prose

_LONGEST_FACT = 600
_LONGEST_CORRECTION = 300

# Compiling the patterns takes a hook without a server 20 ms, so none is tried on a prompt without these.
_REQUEST_HINTS = (
    *("remember", "memorise", "memorize", "to memory", "your memory", "in memory", "forget", "the future"),
    *("a note", "take note", "note to self", "for future", "in future", "ng forward", "now on", "here on"),
    *("henceforth", "next time", "for later"),
)
_CORRECTION_OPENINGS = frozenset(
    """no nope not don't dont do never let's stop avoid we please hmm hmmm um umm ugh oh wait actually again that's
    that this wrong incorrect i you revert instead why""".split()  # noqa: SIM905
)
_COURTESY = (
    r"(?:(?:and|also|but|so|oh|ok|okay|btw|no|please|pls|just|thanks|hey|one more thing|by the way|now|fyi"
    r"|important|(?:quick|side) note|(?:can|could|will|would) you|i (?:want|need|would like) you to"
    r"|i'd like you to)(?:[,:]| [-–—])? )*"
)
_LATER = r"for (?:the future|future \w+|next time|later(?: sessions)?)"
_HENCEFORTH = r"from (?:now|here) on(?: out|wards?)?|henceforth"
_HERE = r"(?:this|the|our) (?:project|repo|repository|codebase|app|service|team|company)"
_FINITE = r"(?:is|are|must|should|can|cannot|has|have|needs?|uses?|lives?|runs?|requires?|returns?|go(?:es)?)"
_EVERY_TIME = (
    rf"\b(?:(?:before|after|on|for|in|with) (?:every|each|any|all)|whenever|every time|in {_HERE})\b"
)
# After these comes a fact.
_REMEMBER = (
    r"(?:(?:always |(?:one |a |some)thing to )?remember|memori[sz]e|(?:don'?t|do not|never) forget|(?:make a|take) note"
    r"|(?:save|store|add|commit)(?: this| that| it)? (?:to|in) (?:your )?memory"
    rf"|(?:(?:a )?note|(?:keep|bear) in mind|(?:save|store) this|so you know)(?= {_LATER}| {_HENCEFORTH}))"
    rf"(?: (?:this|these \w+|the following)(?=:| {_LATER}))?(?: {_LATER}| {_HENCEFORTH})?"
    r"(?:[:,] ?(?:that )?| [-–—] | that:? | (?=(?:we|our|i|my|never|always|to always|to never) )"
    rf"| (?=(?:the|this) (?:(?!(?:we|i|you|that|which|where|when) )\S+ ){{1,4}}{_FINITE} |to .*{_EVERY_TIME}))"
    rf"|(?:{_LATER}|note to self)(?::|,| [-–—]) ?"
)
# After these comes an instruction.
_FROM_NOW_ON = rf"(?:{_HENCEFORTH}|(?:going|moving) forward|in (?:the )?future|next time(?=,))[,:]? "
_TRAILING = rf"(.+?),? (?:{_HENCEFORTH}|going forward)[.!]*$"
_POINTING_BACK = rf"(?:please )?remember (?:that|this)(?: {_LATER})?[.!]*$"
_VERBS = (
    "use|write|put|keep|run|ask|add|prefer|avoid|answer|reply|respond|name|call|make|include|check|commit|format|log"
    "|treat|follow|stick|skip|leave|store|test|deploy|create|open|tell|give|mention|sort|wrap|return|import|update|be"
)
_TASK = rf"(?i)(?:please )?(?:fix|refactor|implement|remove|rename|{_VERBS})\b(?!.*(?::|\b(?:say|print|text|comment)))"
_INSTRUCTION = (
    rf"(?:please )?(?:always|never|don'?t|do not|no|only|stop|all|every|when(?:ever)?|before|after|if|we|our|you"
    rf"|i (?:want|prefer|expect)|let's (?:always|never|use|keep)|{_VERBS})\b|.*\b(?:must|should|goes|go|needs?)\b"
)
# What ties a sentence to the task in hand, or makes it a guess.
_PASSING = (
    r"\b(?:for now|right now|today|tonight|tomorrow|yesterday(?!'s)|earlier|this (?:time|once|morning|afternoon|week)"
    r"|(?:this|that) (?:chat|session|conversation|pr|commit|task|change|ticket|file|one|fix|bug|test)|above(?! [\d$€£])"
    r"|(?:after|before|for|do) (?:this|that)(?![ \w])|you (?:finish|already|just|were|said)|when you're done"
    r"|still (?:need|have) to|we were|in the middle"
    r"|i(?:(?:'ll| will)(?! always| never)|'m \w+ing| am \w+ing| asked| said that| need th\w+)"
    r"|we're (?:only|just|still)|(?:i|we|you|it) might|might be|maybe|perhaps|lol|haha|line \d+|in an? (?:hour|minute)"
    r"|(?:i|we|you) (?:have|has|did|do)(?:n't| not) .* yet|until (?:i|we|you|then|\w+day)"
    r"|(?:is|are) (?:still )?failing|just (?:show me|do it))\b"
)
_POINTING = (
    rf"(?!{_HERE}\b|it(?:'s| is) (?:not |never )?\w+ to |when we \w+(?<!ed)\b[^,]*, |one \w+ per )"
    r"(?:it|this|that|these|those|they|he|she|what|how|when we|where|why|which|too|one|all of)\b"
)
# In "remember that bug we had", "that" points. It cannot point at a plural.
_PREDICATE = (
    r"(?:we|i|you|our|my|all|every|never|always|no|don'?t|the|in|on|when|if|\w+[^\Wsu]s)\b"
    rf"|(?!(?!.*\b{_FINITE}\b)(?:\w+ ){{0,2}}(?:bug|error|issue|problem|thing|time|test|function|idea)"
    r"(?: (?:about|in|on|where|when|we|i|you)\b|\W*$))\S+ (?!(?:we|i|you|with|from|the|of)\b)"
)
# What follows these is someone else's text.
_INTRODUCTION = (
    r"(?i).*:(?: |$)|(?:please |can you )?(?:translate|summari[sz]e|proofread|rephrase|reword)\b"
    r"|here(?:'s| is| are) |.*\b(?:below|the following)\W*$"
)
_REFUSAL = (
    r"(?:(?:hmm+|um+|ugh|oh|wait)[,.]? )?(?:no(?:pe)?(?: thanks)?(?:[,.!:]| [-–—])|no (?=don|we |use )"
    r"|not \w+[,.!]|actually\b|again[:,]"
    r"|(?:that's|that is|this is) (?:wrong|not)|wrong[,.!]|incorrect|i (?:told you|said)|you keep"
    r"|revert that|instead of)"
)
_PROHIBITION = (
    r"(?:please )?(?:(?:don'?t|do not|never|let's not|not to|you (?:shouldn't|should not|mustn't|must not))"
    r" (?!worry|bother|know|think|mind|forget|remember|care|seen|heard|you"
    r"|understand|see|get)\w+|stop \w+ing|avoid|we (?:don'?t|do not|never) (?:use|do|want|allow))"
    r" (?!(?:it|that|this|these|those|them|anything)\b)\w*"
)
_RULE = (
    r"\b(?:we (?:always|never|only|don'?t|do not|use|prefer|keep|put|avoid|deploy|target|write|follow|name|store)"
    r"|our (?:convention|standard|style|policy|rule)|i prefer|(?:this|the|our) (?:project|repo|codebase|app|team) uses"
    r"|in this (?:project|repo|repository|codebase)"
    r"|(?<!\bit )(?:always|never)(?! mind| have| had| fails| finishes| works))\b"
    r"|^(?:i said|i told you) no "
)
_CONTRAST = r"(?:, not| instead of| rather than) (?!(?:this|that|it|the (?:other|first|second|last|one))\b)\w"
# One way is set against another, or a suggestion is turned down with a reason.
_CHOICE = (
    rf"\b(?:use|should be|must be|returns?|is|are) (?!the (?:other|first|second|last)\b).*{_CONTRAST}"
    r"|\b(?:i|we)(?: don'?t want| do not want|'d rather| would rather) (?!(?:it|that|this|to|you)\b).*(?:: | because )"
    rf"|^(?:no[,.] )?(?:that's|that is) (?:wrong|incorrect|not right)[.,:!] (?!{_POINTING}|.*\bstill\b)"
    r"(?:\S+ ){1,3}(?:must|(?:is|are) (?:stored|kept|always|never))\b"
)
_KINDS = (
    (
        "preference",
        r"\bi (?:prefer|like|want|hate)\b|\b(?:answer|reply|respond|tell) (?:to )?me\b|\bmy name\b",
    ),
    ("rejection", r"\bwe (?:tried|rejected|dropped|abandoned)\b"),
    ("decision", r"\bwe (?:chose|decided|picked|agreed)\b"),
    ("constraint", r"\b(?:never|must|cannot|can't|don'?t|do not)\b"),
    ("convention", rf"\b(?:always|we use|every)\b|^(?:{_VERBS})\b"),
)
_EVERYWHERE = r"\b(?:(?:all|any|every)(?: of)?(?: my)? (?:projects?|repos?|repositories)|my name is)\b"


class Statement(NamedTuple):
    how: Literal["remember", "correction"]
    text: str
    kind: str
    scope: str


def classify(prompt: str) -> Statement | None:
    """What the user asks to have remembered, or else a correction that holds a lasting rule."""
    lowered = prompt.lower()
    may_request = any(hint in lowered for hint in _REQUEST_HINTS)
    opening = "".join(lowered[:40].replace("’", "'").split()[:1]).rstrip(",.!:")
    if not may_request and opening not in _CORRECTION_OPENINGS:
        return None
    paragraphs = prose.paragraphs(scrub(prompt).text if "<private" in lowered else prompt)
    if may_request and (facts := list(dict.fromkeys(_facts(paragraphs)))):
        return _statement("remember", " ".join(facts))
    if paragraphs and paragraphs[0] and (rule := _correction(paragraphs[0][0])):
        return _statement("correction", rule)
    return None


def _statement(how: Literal["remember", "correction"], text: str) -> Statement:
    kind = next((kind for kind, pattern in _KINDS if re.search(pattern, text.lower())), "note")
    scope = "user" if re.search(_EVERYWHERE, text.lower()) else "project"
    return Statement(how, scrub(text).text, kind, scope)


def _facts(paragraphs: list[list[str]]) -> Iterator[str]:
    for number, lines in enumerate(paragraphs):
        for row, line in enumerate(lines):
            said = prose.sentences(line)
            for place, sentence in enumerate(said):
                if fact := _fact(said, place, lines[row + 1 :]):
                    yield fact
                elif re.match(_INTRODUCTION, prose.unquoted(sentence)):
                    # Only a fence shows where someone else's words end.
                    is_fenced = (
                        sentence == said[-1] and line == lines[-1] and paragraphs[number + 1 :][:1] == [[]]
                    )
                    if not is_fenced:
                        return


def _fact(said: list[str], place: int, below: list[str]) -> str:
    """What the sentence at `place` asks to have remembered, with the sentence or the list that completes it."""
    sentence = said[place]
    if joined := re.search(r"(?i),? (?:and|but) (?=(?:please )?remember that )", prose.unquoted(sentence)):
        sentence = sentence[joined.end() :] if re.match(_TASK, sentence[: joined.start()]) else sentence
    opening = re.match(f"(?i){_COURTESY}", sentence)[0]  # type: ignore[index]
    rest = sentence[len(opening) :]
    if "you" in opening.lower():
        rest = rest.rstrip("?")
    fact = _requested(rest, said[place - 1] if place else "", below)
    if (
        fact
        and place + 1 < len(said)
        and re.match(r"(?:It|They|Otherwise|Because|That way)\b.*[^?]$", said[place + 1])
    ):
        fact = f"{fact} {said[place + 1]}"
    fact = re.sub(r"(?i)^(?:please |to (?=always|never))|(?<=^never) to\b|;$", "", fact).strip()
    if not _lasts(fact) or len(fact) > _LONGEST_FACT or re.match(_POINTING, fact.lower()):
        return ""
    first = fact.split()[0]
    fact = fact[0].upper() + fact[1:] if first.replace("'", "").isalpha() and first.islower() else fact
    return fact if fact.endswith((".", "!", "。")) or "\n" in fact else f"{fact}."


def _requested(sentence: str, before: str, below: list[str]) -> str:
    if re.match(f"(?i){_POINTING_BACK}", sentence):
        return before if re.match(r"(?i)always|never|we |don'?t|do not", before) else ""
    if asked := re.match(f"(?i){_REMEMBER}", sentence):
        fact = sentence[asked.end() :] or "\n".join(
            line for line in below if re.match(r"[-*] |\d+[.)] ", line)
        )
        fact = fact.removeprefix("to ") if asked[0].lower().endswith("remember ") else fact
        is_clause = not asked[0].lower().endswith("that ") or re.match(_PREDICATE, fact.lower())
        return fact if is_clause and ("self" not in asked[0] or len(terms(fact)) > 3) else ""
    if asked := re.match(f"(?i){_FROM_NOW_ON}", sentence):
        fact = sentence[asked.end() :]
    else:
        fact = trailing[1] if (trailing := re.match(f"(?i){_TRAILING}", sentence)) else ""
    return fact if re.match(_INSTRUCTION, prose.unquoted(fact).lower()) else ""


def _lasts(text: str) -> bool:
    own = prose.unquoted(text).lower()
    return len(terms(text)) >= 2 and "?" not in own and not re.search(_PASSING, own)


def _correction(line: str) -> str:
    """A refusal that goes on to give a rule, or a prohibition, at the very start of the prompt."""
    said = prose.sentences(line)[:3]
    text = " ".join(sentence for sentence in said if not sentence.endswith("?"))
    own = prose.unquoted(text).lower()
    refusal = re.match(_REFUSAL, own)
    after = own[refusal.end() :].lstrip(" ,") if refusal else own
    objects = refusal or re.match(r"(?i)why (?:did|would|are) you\b.*\?$", "".join(said[:1]))
    is_rule = re.match(_PROHIBITION, after) or (objects and re.search(f"{_RULE}|{_CHOICE}", own))
    return text if is_rule and len(text) <= _LONGEST_CORRECTION and _lasts(text) else ""
