"""Turning past transcripts into episodes."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memoor.base import database
from memoor.base import project as projects
from memoor.base.errors import InvalidInputError, StorageError
from memoor.base.redaction import scrub
from memoor.learn.episodes import Episodes, Turn
from memoor.learn.transcripts import generic
from memoor.learn.transcripts.finding import Transcript, ownership, transcripts
from memoor.learn.transcripts.rows import Said, Unusable, lines
from memoor.memory.workspace import Workspace

MOST_TURN_CHARACTERS = 50_000
# Past the cut, so that a secret which lies across it is still recognised whole.
_MOST_SCRUBBED_CHARACTERS = MOST_TURN_CHARACTERS + 10_000
# Small enough that a hook never waits long for the record.
_TURNS_PER_TRANSACTION = 200
_MOST_PROBLEMS = 20
# A hook may have kept only the start of a turn.
_COMPARED_CHARACTERS = 500


class LearntTranscripts(NamedTuple):
    files: int
    sessions: int
    """That gained a turn."""
    turns: int
    already_there: int
    other_projects: int
    """Files that were left out for the folder that they record."""
    broken_rows: int
    problems: tuple[str, ...]
    """The first rows in the generic form that could not be used, each as `file:line: reason`."""


def learn_transcripts(ws: Workspace, paths: Iterable[str | os.PathLike[str]] = ()) -> LearntTranscripts:
    """Import `paths`, or the hosts' own folders. Rows that cannot be used are an error only if all are so."""
    try:
        projects.check_writable(ws.project.home)
        run = _Import(ws.resource(Episodes), ownership(ws))
        for transcript in transcripts(paths):
            run.read(transcript)
    except OSError as error:
        raise StorageError(error) from error
    counts = run.counts
    if run.problems and not counts["turns"] and not counts["already_there"]:
        raise InvalidInputError(run.problems[0])
    counts["sessions"] = len(run.grown)
    return LearntTranscripts._make(
        [*(counts[name] for name in LearntTranscripts._fields[:-1]), tuple(run.problems)]
    )


class _Import:
    def __init__(self, episodes: Episodes, is_ours: Callable[[str | None], bool]) -> None:
        self._episodes = episodes
        self._is_ours = is_ours
        self._kept: dict[int, Counter[int]] = {}
        self.counts: Counter[str] = Counter()
        self.grown: set[int] = set()
        self.problems: list[str] = []

    def read(self, transcript: Transcript) -> None:
        if not self._is_ours(transcript.folder):
            self.counts["other_projects"] += 1
            return
        self.counts["files"] += 1
        self._kept.clear()
        path = transcript.path
        at = path.stat().st_mtime
        batch: list[tuple[Said, Turn]] = []
        for item in transcript.read(path, lines(path)):
            if isinstance(item, Unusable):
                self._note(item.reason and f"{path}:{item.line}: {item.reason}")
            elif self._is_ours(item.folder):
                at = item.at or at
                if text := scrub(item.text[:_MOST_SCRUBBED_CHARACTERS]).text[:MOST_TURN_CHARACTERS].strip():
                    batch.append((item, Turn(_label(item.key), _label(item.speaker), at, text)))
            if len(batch) == _TURNS_PER_TRANSACTION:
                self._save(transcript.host, batch)
        self._save(transcript.host, batch)

    def _note(self, problem: str) -> None:
        self.counts["broken_rows"] += 1
        if problem and len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(scrub(problem).text)

    def _save(self, host: str, batch: list[tuple[Said, Turn]]) -> None:
        by_session: dict[tuple[str, str], list[Turn]] = {}
        for said, turn in batch:
            by_session.setdefault((said.session, said.branch), []).append(turn)
        with database.transaction(self._episodes.db):
            for (session, branch), turns in by_session.items():
                self._add(host, _label(session), _label(branch), turns)
        batch.clear()

    def _add(self, host: str, session: str, branch: str, turns: list[Turn]) -> None:
        episodes = self._episodes
        erased_until = float(episodes.mark(f"erased {session}") or -1)
        turns = [turn for turn in turns if turn.at > erased_until]
        if not turns or episodes.mark(f"purged {session}") is not None:
            return
        episode = episodes.open(session, host, "transcript", turns[0].at, branch)
        new = [turn for turn in turns if host == generic.HOST or not self._is_kept(episode, turn)]
        added = [turn.at for turn in new if self._insert(episode, turn)]
        for at in (min(added), max(added)) if added else ():
            self.grown.add(episodes.open(session, host, at=at))
        self.counts.update(turns=len(added), already_there=len(turns) - len(added))

    def _is_kept(self, episode: int, turn: Turn) -> bool:
        """Hooks keep the same turns under other keys and times, so each kept text accounts for one turn."""
        if episode not in self._kept:
            query = "SELECT speaker, substr(text, 1, ?) FROM turns WHERE episode = ?"
            self._kept[episode] = Counter(
                map(hash, self._episodes.db.execute(query, (_COMPARED_CHARACTERS, episode)))
            )
        kept, likeness = self._kept[episode], hash((turn.speaker, turn.text[:_COMPARED_CHARACTERS]))
        if likeness not in kept:
            return False
        kept[likeness] -= 1
        return kept[likeness] >= 0

    def _insert(self, episode: int, turn: Turn) -> bool:
        """An id that is taken by another text, as when a prompt and its answer share one, gets an ending."""
        if self._episodes.add_turns(episode, [turn]):
            return True
        same = "SELECT 1 FROM turns WHERE episode = ? AND key = ? AND text = ?"
        if self._episodes.db.execute(same, (episode, turn.key, turn.text)).fetchone():
            return False
        renamed = turn._replace(key=f"{turn.key}#{zlib.crc32(turn.text.encode()):08x}")
        return bool(self._episodes.add_turns(episode, [renamed]))


def _label(written: str) -> str:
    return scrub(written[:200]).text
