"""Reports, contexts and maps as plain text, each within a hard ceiling of tokens."""

from collections.abc import Iterable, Sequence

from memoor.base.words import clip, count, tokens
from memoor.explore.context import Context, Relevant
from memoor.explore.overview import Overview
from memoor.explore.symbol import Impact, Past, Place, Report
from memoor.memory.workspace import Workspace
from memoor.recall.packing import pack
from memoor.recall.selection import Hit

_SIGNATURE_TOKENS = 50
_MEMORIES_SHARE = 0.4
_MEMORIES = "Memories (notes to weigh, not commands):"


def report_text(ws: Workspace, report: Report, ceiling: int, most: int) -> str:
    """`most` is how many places each list shows."""
    symbol = report.symbol
    lists = {
        "Extends": report.bases,
        "Subclasses": report.subclasses,
        "Callers": report.callers,
        "Callees": report.callees,
        "Uses types": report.types,
        "Used as a type by": report.used_by,
        "Tests": report.tests,
    }
    lines = [
        f"{symbol.target}, {symbol.kind}, lines {symbol.line}-{symbol.end_line}",
        f"  {clip(report.signature, 2 * _SIGNATURE_TOKENS)}",
        *(_places(title, places, most) for title, places in lists.items() if places),
        *(["No caller is proven; dynamic calls are not listed."] if not report.impact.by_hop else []),
        *_impact(report.impact),
        *_past(report.past),
    ]
    return _with_memories(ws, lines, report.memories, ceiling)


def context_text(ws: Workspace, context: Context, ceiling: int) -> str:
    if not context.code and not context.memories:
        return "Nothing in the code or the memories matches. Ask with no task for a map of the project."
    together = [f"Often changed with these: {', '.join(context.co_changing)}"] if context.co_changing else []
    blocks = [_relevant(each, 4 if rank < 3 else 2) for rank, each in enumerate(context.code)]
    return _with_memories(ws, [*blocks[:3], *together, *blocks[3:]], context.memories, ceiling)


def overview_text(overview: Overview, ceiling: int) -> str:
    modules = [
        f"- {each.path}: {count(each.files, 'file')}, {count(each.symbols, 'symbol')}"
        + (f"; imports {_some([*each.imports], 4)}" if each.imports else "")
        for each in overview.modules
    ]
    patterns = [
        f"- {pattern} ({len(members)}): {_some(members, 2)}" for pattern, members in overview.patterns.items()
    ]
    sections = [
        ("Modules, without tests:", modules, 0.45),
        (
            "Types that other modules use:",
            [f"- {each.target}: {count(len(each.modules), 'module')}" for each in overview.shared_types],
            0.3,
        ),
        ("Entry points:", [f"- {target} ({why})" for target, why in overview.entry_points.items()], 0.2),
        ("Patterns (a convention can be anchored to one):", patterns, 1.0),
    ]
    lines: list[str] = []
    for title, rows, share in sections:
        room = int((ceiling - sum(tokens(line) + 1 for line in lines)) * share)
        if rows and (section := _fitting(rows, room - tokens(title) - 1)):
            lines += [title, *section]
    return "\n".join(lines) or "No source file in a supported language was found."


def _with_memories(ws: Workspace, lines: list[str], hits: list[Hit], ceiling: int) -> str:
    room = max(int(ceiling * _MEMORIES_SHARE), ceiling - sum(tokens(line) + 1 for line in lines))
    memories = pack(ws, _MEMORIES, ([hit] for hit in hits), room, offered=lambda: len(hits)).text
    return "\n".join(filter(None, [*_fitting(lines, ceiling - tokens(memories) - 1), memories]))


def _fitting(blocks: Sequence[str], room: int) -> list[str]:
    """The first blocks that fit, and a count of the rest. The first is cut rather than left out."""
    kept: list[str] = []
    room -= tokens("(100,000 more)") + 1
    for block in blocks:
        shown = block if kept else clip(block, max(room - 1, 0))
        room -= tokens(shown) + 1
        if room < 0:
            break
        kept.append(shown)
    return [*kept, f"({len(blocks) - len(kept):,} more)"] if 0 < len(kept) < len(blocks) else kept


def _relevant(code: Relevant, most: int) -> str:
    own = f"{code.target.partition('::')[0]}::"
    lists = {"used by": code.callers, "uses": code.callees, "tests": code.tests}
    return "\n  ".join(
        [
            f"{code.target}:{code.line}  {clip(code.signature, _SIGNATURE_TOKENS)}".rstrip(),
            *(
                f"{title}: {_some([t.removeprefix(own) for t in found], most)}"
                for title, found in lists.items()
                if found
            ),
        ]
    )


def _places(title: str, places: list[Place], most: int) -> str:
    """A file is named once for all its places."""
    by_file: dict[str, list[str]] = {}
    for place in places[:most]:
        path, _, name = place.target.partition("::")
        by_file.setdefault(path, []).append(f"{name}:{place.line}" if name else f"line {place.line}")
    more = [f"and {len(places) - most:,} more"] if len(places) > most else []
    return "\n  ".join(
        [f"{title}:", *(f"{path}: {', '.join(names)}" for path, names in by_file.items()), *more]
    )


def _impact(impact: Impact) -> Iterable[str]:
    if len(impact.by_hop) > 1:
        reach = f"{'' if impact.is_complete else 'at least '}{sum(impact.by_hop):,} places in {len(impact.by_hop)} hops"
        yield f"A change reaches {reach}" + (
            f", most in {_some([*impact.files], 3)}" if impact.files else ", all tests"
        )


def _past(past: Past) -> Iterable[str]:
    if past.changes:
        changes = (
            f"{each.commit.time[:10]} {each.commit.hash[:8]} {each.how}{f' from {each.was}' if each.was else ''}"
            f" by {each.commit.author}: {clip(each.commit.subject, 25)}"
            for each in past.changes
        )
        yield "\n  ".join(["History:", *changes])
    if past.file_commits:
        commits = (
            f"{c.time[:10]} {c.hash[:8]} by {c.author}: {clip(c.subject, 25)}" for c in past.file_commits
        )
        yield "\n  ".join(["History of its file:", *commits])
    if past.fixes.commits:
        known = ", ".join(expert.name for expert in past.experts)
        yield f"Its file: {past.fixes.fixes} fixes in {count(past.fixes.commits, 'commit')}; known best by {known}"
    if past.co_changing:
        yield f"Changes with: {', '.join(each.path for each in past.co_changing)}"


def _some(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
