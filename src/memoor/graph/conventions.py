"""What marks a test or an entry point, in any language."""

import re

_TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__|specs?|e2e|testdata|[^/]+\.\w*Tests?|[a-z]\w*Test|Tests)/"
    r"|(^|/)(tests?|conftest|test[_-][^/]*)\.\w+$"
    r"|([._-](tests?|unittest|spec)|[a-z0-9](Tests?|Spec))\.\w+$"
)
_DERIVED_FOLDERS = frozenset(("dist", "build", "out", "vendor", "third_party", "node_modules", "generated"))
_HTTP_VERBS = ("get", "post", "put", "patch", "delete")
# By the last part of a decorator's name, in lower case.
_REASONS = {
    **dict.fromkeys(("route", "websocket", "api_view", "requestmapping", *_HTTP_VERBS), "route"),
    **{pattern.format(verb): "route" for verb in _HTTP_VERBS for pattern in ("{}mapping", "http{}")},
    **dict.fromkeys(("command", "group"), "command"),
    **dict.fromkeys(("task", "shared_task", "scheduled", "cron"), "task"),
}


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_derived_file(path: str) -> bool:
    """Build output, vendored code and declarations, which repeat what is written elsewhere."""
    folders = path.split("/")[:-1]
    return path.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts")) or not _DERIVED_FOLDERS.isdisjoint(folders)


def entry_reason(name: str, decorators: list[str]) -> str:
    """Why a function is called from outside the program: main, route, command or task. Otherwise ""."""
    for decorator in decorators:
        if reason := _REASONS.get(re.split(r"[.:\\]", decorator)[-1].lower()):
            return reason
    return "main" if name.rpartition(".")[2] in ("main", "Main") else ""
