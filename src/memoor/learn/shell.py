"""What a shell command does: what it runs, whether it changes anything, and whether its status can be trusted.

Only the first `_LONGEST_COMMAND` characters are read, and nothing is expanded or executed.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_LONGEST_COMMAND = 4000
_TOKEN = r"""\d?>&\d|&&|\|\||\|&?|&?\d?>>?|[;&\n()]|(?:"[^"]*"|'[^']*'|[^\s;&|()>])+"""
_SEPARATORS = ("&&", "||", "|", "|&", ";", "&", "\n", "(", ")")
_LAUNCHER = (
    r"(?:(?:\w+=\S*|sudo|env|time|nice|timeout \S+|npx(?: -y| --yes)?|bunx|uvx|(?:uv|poetry|pipenv|pdm|hatch) run"
    r"|(?:pnpm|npm|yarn|bundle) exec|\S*py(?:thon[\d.]*)?(?:\.exe)? -m) )*"
)
_LOOKING = (
    r"(?:ls|cat|bat|head|tail|less|[ef]?grep|rg|ag|fd|find(?!.* -(?:delete|exec))|sed(?!.* -i)|awk|cut|sort|uniq|tr"
    r"|wc|jq|diff|tree|stat|file|du|df|ps|pwd|echo|printf|which|type|whoami|date|printenv|true|:|sleep|tee|set|test"
    r"|\[|dir|gh|(?:docker|kubectl)(?: compose)? (?:ps|logs|get|describe)"
    r"|git(?: -C \S+| --no-pager)* (?:status|log|diff|show|blame|grep|branch|remote|rev-parse|ls-files|stash list)"
    r"|(?:uv )?(?:pip3?|npm|pnpm) (?:list|ls|show|freeze|view)|\S+ --(?:version|help))(?: |$)"
)
_CHANGING = (
    r"(?:rm|mv|cp|ln|mkdir|touch|chmod|chown|patch|export|unset|source|\.|kill|createdb|dropdb|black|yarn$|sed|find"
    r"|git(?: -C \S+)? (?:checkout|switch|restore|reset|revert|stash|pull|merge|rebase|cherry-pick|apply|clean"
    r"|submodule)|\S+(?: \S+){0,3}? (?:(?:un|re)?install|add|remove|ci|sync|update|upgrade|downgrade|get|tidy|clean"
    r"|rebuild|generate|codegen|(?:db:)?(?:migrate|seed)|makemigrations|up|(?:re)?start|use|fmt|format|--fix|--write"
    r"|-u|--update-?[sS]napshots?))(?: |$)"
)
_TEST_RUNNER = (
    r"(?:pytest|unittest|jest|vitest(?: run)?|mocha|rspec|phpunit|node --test|manage\.py test"
    r"|(?:cargo|go|dotnet|mvnw?|gradlew?|make|deno|playwright|npm|pnpm|yarn|bun) test(?::\S+)?)(?= |$)"
)
_CHECKER = (
    r"(?:tsc|mypy|pyright|ruff|eslint|flake8|pylint|git|curl|\S+ (?:check|clippy|vet|lint|typecheck))(?: |$)"
)
# Options that change how a run is shown or when it stops, and not what passes.
_PRESENTATION = (
    r" (?:-[vq]+|--(?:verbose|quiet|silent|no-colou?r|no-header|nocapture|disable-warnings)|--"
    r"|--(?:colou?r|pretty)(?:[= ](?:always|never|auto|yes|no|true|false))?|-f(?:no-)?diagnostics-\S+"
    r"|--(?:tb|maxfail|durations|(?:test-)?reporter|message-format)[= ]\S+)(?= |$)"
)
_TEST_PRESENTATION = r"-[xsvql]+|-r[a-zA-Z]+|--(?:lf|ff|last-failed|exitfirst|bail|showlocals)"
_NAME_FILTERS = ("-k", "-t", "-run", "--grep", "--testNamePattern", "--test-name-pattern")
_FILTERS = (*_NAME_FILTERS, "-m", "--deselect", "--ignore")
_TAKES_VALUE = (*_FILTERS, "-p", "-n", "-c", "-o", "-W", "--config", "--features", "--package")


class Run(NamedTuple):
    """One program. Of a test runner's arguments, those that choose the tests are kept apart."""

    program: str
    is_test: bool = False
    selection: tuple[str, ...] = ()
    filters: tuple[tuple[str, str], ...] = ()

    def covers(self, other: "Run", test: str = "") -> bool:
        """Whether this does all that `other` does or, given its failing `test`, at least runs that."""
        if self.program != other.program:
            return False
        name = test.rpartition("::")[2]
        lets_through = all(
            (option, value) in other.filters or (option in _NAME_FILTERS and value in name)
            for option, value in self.filters
        )
        is_wider = bool(other.selection) and all(map(self._selects, other.selection))
        names_it = bool(test) and (self._selects(test) or any(each in name for each in self.selection))
        return lets_through and (not self.selection or is_wider or names_it)

    def _selects(self, target: str) -> bool:
        return any(
            target == each or target.startswith((f"{each}/", f"{each}::", f"{each}[", f"{each}."))
            for each in self.selection
        )


class Command(NamedTuple):
    runs: tuple[Run, ...]
    """Without the programs that only look, such as `ls` and `grep`, and those that prepare for another."""
    changes: tuple[str, ...]
    """The parts that are known to change something, as written."""
    folder: str
    launch: str
    """The variables and wrappers that it is started with."""
    hides_status: bool
    hides_output: bool

    @property
    def only_checks(self) -> bool:
        """Whether it is known to leave everything as it was."""
        return not self.changes and all(run.is_test or re.match(_CHECKER, run.program) for run in self.runs)


@lru_cache(maxsize=256)
def parse(command: str) -> Command:
    runs: list[Run] = []
    changing: list[Run] = []
    changes: list[str] = []
    folder = launch = ""
    hides_status = hides_output = False
    for separator, words, written_to in _parts(command):
        text = " ".join(words)
        launcher = re.match(_LAUNCHER, text)[0]  # type: ignore[index]
        program, _, arguments = text[len(launcher) :].partition(" ")
        name = re.sub(r"\.(?:exe|cmd)$|(?<=python)[\d.]+$", "", re.split(r"[/\\]", program)[-1])
        bare = f"{name} {arguments}".strip()
        hides_status |= bool(runs or changing) and separator != "&&"
        if name in ("cd", "pushd"):
            folder = re.split(r"[/\\]", arguments.strip("\"'/\\"))[-1]
        elif re.match(_LOOKING, bare):
            hides_output |= separator.startswith("|") and name not in ("tail", "head", "tee", "cat", "true")
            changes += [f"{text} > {written_to}"] if written_to and not runs else []
        elif re.match(_CHANGING, bare) and not re.match(r"git (?:add|commit|push)", bare):
            changes.append(text)
            changing.append(Run(bare))
        else:
            runs.append(_run(bare))
            launch, hides_output = launcher, hides_output or bool(written_to)
    return Command(tuple(runs or changing), tuple(changes), folder, launch, hides_status, hides_output)


def _parts(command: str) -> list[tuple[str, list[str], str]]:
    """Each simple command: the separator before it, its words, and the file that takes its output."""
    text = command[:_LONGEST_COMMAND].replace("\\\n", " ")
    # A here-document is data, and stands as one word so that two scripts are two commands.
    text = re.sub(r"(?s)<<-? ?['\"]?(\w+)['\"]?([^\n]*)(.*?)(?:\n\s?\1\b|\Z)", _here_document, text)
    parts: list[tuple[str, list[str], str]] = [("", [], "")]
    tokens = iter(re.findall(_TOKEN, text))
    for token in tokens:
        if token in _SEPARATORS:
            parts.append((token if parts[-1][1] else parts[-1][0], [], ""))
        elif token.endswith(">") and len(token) <= 3:
            file = next(tokens, "")
            parts[-1] = parts[-1] if token.startswith("2") else (*parts[-1][:2], file)
        elif ">&" not in token[:3]:
            parts[-1][1].append(token)
    return [part for part in parts if part[1] and not part[1][0].startswith("#")]


def _here_document(found: re.Match[str]) -> str:
    return f"<<{found[1]}:{len(found[3])}{found[2]}"


def _run(text: str) -> Run:
    text = re.sub(
        r"^(npm|pnpm|yarn|bun) run |^python (?:\./)?(?=manage)", r"\1 ", re.sub(_PRESENTATION, "", text)
    )
    runner = re.match(_TEST_RUNNER, text := text.strip())
    if not runner:
        return Run(text)
    options, selection, filters = [], [], []
    words = iter(word.strip("\"'") for word in re.findall(_TOKEN, text[runner.end() :]))
    for word in words:
        option, _, value = word.partition("=")
        value = value or (next(words, "") if option in _TAKES_VALUE else "")
        if option in _FILTERS:
            filters.append((option, value))
        elif not word.startswith("-"):
            path, colons, name = word.replace("\\", "/").removeprefix("./").partition("::")
            selection.append(path.rstrip("./") + colons + (name.replace("::", ".") if "." in path else name))
        elif not re.fullmatch(_TEST_PRESENTATION, word):
            options.append(f"{option}={value}")
    chosen = () if "" in selection else tuple(selection)
    return Run(" ".join([runner[0], *sorted(options)]), True, chosen, tuple(filters))
