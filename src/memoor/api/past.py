"""The operations on a project's episodes, and learning from what happened before memoor: `Memoor.past`."""

import os
from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

from memoor.api.indexing import Progress, step
from memoor.base import clock
from memoor.base.errors import InvalidInputError, NotFoundError
from memoor.learn import commits, outcomes, reviews, upkeep
from memoor.learn.episodes import USER, Episodes, Observation, Turn
from memoor.learn.passages import embedding
from memoor.learn.transcripts import importing
from memoor.memory.workspace import Workspace
from memoor.recall.meaning import Meaning

_EMBED_SECONDS = 15.0
_SHORTEST_PREFIX = 4


class Episode(NamedTuple):
    session: str
    host: str
    started: float
    ended: float
    branch: str
    turns: list[Turn]
    work: dict[str, dict[str, int]]
    """How often each thing was `read`, `edited`, `ran`, `failed` or `retrieved`."""
    observations: list[Observation]

    @property
    def title(self) -> str:
        return next((" ".join(turn.text.split())[:100] for turn in self.turns if turn.speaker == USER), "")

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {
            "started": clock.iso(self.started),
            "ended": clock.iso(self.ended),
            "turns": [turn._asdict() | {"at": clock.iso(turn.at)} for turn in self.turns],
            "observations": [
                {"kind": o.kind, "at": clock.iso(o.at), "text": o.text} for o in self.observations
            ],
        }


class Past:
    """Every way of learning can be repeated, and adds nothing twice."""

    def __init__(self, ws: Workspace, meaning: Meaning) -> None:
        self._ws = ws
        self._meaning = meaning
        self.waiting = 0
        """How many passages the last learning left without a vector. They are found by their words."""

    def episodes(self, limit: int = 20) -> list[Episode]:
        """Newest first."""
        return self._ws.run(
            lambda: [self._load(each) for each in self._ids("1 ORDER BY ended DESC LIMIT ?", limit)]
        )

    def episode(self, session: str) -> Episode:
        """By its session's id, or the start of it."""
        return self._ws.run(lambda: self._load(self._find(session)))

    def purge(self, session: str | None = None, *, before: str | None = None) -> tuple[int, list[str]]:
        """Erase one episode, those that ended `before` a date, or with neither all of them, for good.

        Returns their number, and the copies that could not be reached.
        """
        try:
            until = clock.seconds(clock.parse(before)) if before else float("inf")
        except ValueError as error:
            raise InvalidInputError(str(error)) from None

        def erase() -> tuple[int, list[str]]:
            chosen = self._ids("ended < ?", until) if session is None else [self._find(session)]
            return len(chosen), upkeep.purge(self._ws, chosen)

        return self._ws.run(erase)

    def learn_transcripts(
        self,
        paths: Iterable[str | os.PathLike[str]] = (),
        progress: Progress | None = None,
        *,
        embed: bool = True,
    ) -> importing.LearntTranscripts:
        """Import these files and folders, or else this project's transcripts from the assistants' own."""
        given = list(paths)
        learnt = self._ws.run(lambda: importing.learn_transcripts(self._ws, given))
        if embed:
            self._embed(progress)
        return learnt

    def learn_git(self, progress: Progress | None = None) -> commits.LearntCommits:
        """Make commit messages that give a reason findable, now and as more are made."""
        learnt = self._ws.run(lambda: commits.learn_git(self._ws, step(progress, "Reading git history")))
        self._embed(progress)
        return learnt

    def learn_reviews(self, source: str | os.PathLike[str] | BinaryIO) -> reviews.LearntReviews:
        """Propose the review comments in a file or stream of what `gh api` prints."""
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as stream:
                return self.learn_reviews(stream)
        name = getattr(source, "name", "the comments")
        comments = reviews.read(name, source)
        return self._ws.run(lambda: reviews.learn_reviews(self._ws, name, comments))

    def learn_junit(
        self, paths: Iterable[str | os.PathLike[str]], commit: str | None = None
    ) -> outcomes.LearntTests:
        """Note the failing and flaky tests in JUnit XML reports on `commit`, or else on the working tree."""
        given = list(paths)
        return self._ws.run(lambda: outcomes.learn_junit(self._ws, given, commit))

    def learn_deploy(
        self, outcome: str, environment: str = "", commit: str | None = None, note: str = ""
    ) -> outcomes.LearntDeploy:
        """Note the "success" or "failure" of a deployment of `commit`, or else of HEAD."""
        return self._ws.run(lambda: outcomes.learn_deploy(self._ws, outcome, environment, commit, note))

    def _embed(self, progress: Progress | None) -> None:
        ws, report = self._ws, step(progress, "Embedding passages")
        waiting = ws.run(
            lambda: embedding.fill(ws, self._meaning.model(), ws.settings.model, _EMBED_SECONDS, report)
        )
        self.waiting = waiting if self._meaning.model() else 0

    def _ids(self, condition: str, *values: object) -> list[int]:
        db = self._ws.resource(Episodes).db
        return [episode for (episode,) in db.execute(f"SELECT id FROM episodes WHERE {condition}", values)]

    def _find(self, session: str) -> int:
        found = self._ids("session = ?", session)
        if not found and len(session) >= _SHORTEST_PREFIX:
            found = self._ids("substr(session, 1, ?) = ?", len(session), session)
        if len(found) != 1:
            cause = "starts several sessions' ids" if found else "is no recorded session"
            raise NotFoundError(f"{session[:80]!r} {cause}; `memoor episodes` lists them")
        return found[0]

    def _load(self, episode: int) -> Episode:
        episodes = self._ws.resource(Episodes)
        query = "SELECT session, host, started, ended, branch FROM episodes WHERE id = ?"
        session, host, started, ended, branch = episodes.db.execute(query, (episode,)).fetchone()
        query = "SELECT key, speaker, at, text FROM turns WHERE episode = ? AND text != '' ORDER BY at, id"
        turns = list(map(Turn._make, episodes.db.execute(query, (episode,))))
        work = upkeep.summarise(episodes, episode)
        return Episode(session, host, started, ended, branch, turns, work, episodes.of_episode(episode))
