import json
import shutil
from pathlib import Path

import pytest

from memoor.api import Memoor
from memoor.base import clock
from memoor.base.errors import InvalidInputError
from memoor.learn.episodes import Episodes
from memoor.learn.passages.search import search
from memoor.learn.transcripts import rows
from memoor.learn.transcripts.finding import find_transcripts
from memoor.learn.transcripts.importing import learn_transcripts
from past_support import bytes_under, stored, talk, write_rows
from support import Repo

PROMPT = "Fix the rounding bug in src/cart.py and run the tests."
ANSWER = "Fixed: total() now rounds to whole cents."
SESSIONS = {
    "claude-code": "005ff5d0-6a54-4147-814c-e89759fa8e6c",
    "codex": "01a2d6ee-4bdc-7062-b9e3-3454561e25bd",
}
PLACES = {
    "claude-code": ".claude/projects/-shop/one.jsonl",
    "codex": ".codex/sessions/2027/01/02/rollout-1.jsonl",
}
each_host = pytest.mark.parametrize("host", SESSIONS)


@pytest.fixture
def ws(memory, monkeypatch):
    monkeypatch.delenv("CODEX_HOME", raising=False)
    return memory.workspace


def recorded(host, folder):
    """The lines of a real session, as if it had worked in `folder`."""
    text = (Path(__file__).parent / "transcripts" / f"{host}.jsonl").read_text(encoding="utf-8")
    return text.replace("/home/dev/shop", json.dumps(str(folder))[1:-1]).splitlines()


def claude(ws, role, content, **more):
    message = {"role": role, "content": content} | more.pop("message", {})
    return {"type": role, "sessionId": "s", "cwd": str(ws.root), "message": message} | more


def codex(kind, **payload):
    return {"type": kind, "timestamp": "2026-01-01T10:00:00Z", "payload": payload}


def codex_message(role, text, **more):
    return codex(
        "response_item", type="message", role=role, content=[{"type": "input_text", "text": text}], **more
    )


def texts(ws):
    return [text for _, _, text in stored(ws)]


@each_host
def test_only_the_prompt_and_the_final_answer_are_imported_once(ws, scratch_home, host):
    file = write_rows(scratch_home / PLACES[host], recorded(host, ws.root))
    assert find_transcripts(ws) == [file]
    assert learn_transcripts(ws)[:4] == (1, 1, 2, 0)
    assert learn_transcripts(ws)[:4] == (1, 0, 0, 2)
    assert stored(ws) == [(SESSIONS[host], "user", PROMPT), (SESSIONS[host], "assistant", ANSWER)]
    assert search(ws, None, "off", "whole cents")[0].to_json()["date"] == "2027-01-02"


@pytest.mark.parametrize(
    ("host", "variable"), [("claude-code", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")]
)
def test_a_host_s_folder_can_be_moved(ws, tmp_path, monkeypatch, host, variable):
    file = write_rows(tmp_path / "moved" / PLACES[host].partition("/")[2], recorded(host, ws.root))
    assert find_transcripts(ws) == []
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert find_transcripts(ws) == [file]


@each_host
def test_a_transcript_is_chosen_by_its_recorded_folder(ws, repo, tmp_path, scratch_home, host):
    repo.write("src/cart.py", "")
    repo.commit()
    for name in ("worktree", "removed"):
        repo.git("worktree", "add", "-q", tmp_path / name)
    shutil.rmtree(tmp_path / "removed")
    ours = [
        repo.root / "src",
        repo.root / "deleted" / "deep",
        tmp_path / "worktree",
        tmp_path / "removed" / "src",
    ]
    others = [
        Repo.create(path).root
        for path in (tmp_path / "my shop-2", tmp_path / "x" / "my shop", repo.root / "in")
    ]
    others += [tmp_path, tmp_path / "gone", "src", "\0"]
    folder = (scratch_home / PLACES[host]).parent
    files = [
        write_rows(folder / f"{n:02}.jsonl", recorded(host, each)) for n, each in enumerate(ours + others)
    ]
    assert find_transcripts(ws) == files[: len(ours)]
    assert learn_transcripts(ws, files[len(ours) :]).other_projects == len(others)
    assert stored(ws) == []


def test_a_moved_project_keeps_its_past_but_not_that_of_its_successor(memory, repo, tmp_path):
    file = write_rows(tmp_path / "old.jsonl", recorded("codex", repo.root))
    memory.close()
    with Memoor(repo.root.rename(tmp_path / "moved")) as moved:
        assert learn_transcripts(moved.workspace, [file]).turns == 2
        Repo.create(repo.root)
        assert learn_transcripts(moved.workspace, [file]).other_projects == 1


@each_host
def test_a_transcript_that_was_cut_off_and_has_grown_adds_only_the_rest(ws, tmp_path, host):
    lines = recorded(host, ws.root)
    file = write_rows(tmp_path / "t.jsonl", [*lines[:30], "[1]", '{"type": "novel"}', lines[30][:40]])
    first = learn_transcripts(ws, [file])
    assert (first.turns, first.broken_rows, first.problems) == (1, 2, ())
    write_rows(file, lines[30:])
    assert learn_transcripts(ws, [tmp_path]).turns == 1
    assert texts(ws) == [PROMPT, ANSWER]


@each_host
def test_what_hooks_captured_is_not_imported_again(ws, tmp_path, host):
    talk(ws, SESSIONS[host], "2027-01-02", PROMPT)
    learn_transcripts(ws, [write_rows(tmp_path / "t.jsonl", recorded(host, ws.root))])
    assert texts(ws) == [PROMPT, ANSWER]


def test_a_prompt_that_is_repeated_later_is_kept_again(ws, tmp_path):
    for number in "12":
        learn_transcripts(ws, [write_rows(tmp_path / "t.jsonl", [claude(ws, "user", "deploy", uuid=number)])])
    assert texts(ws) == ["deploy", "deploy"]


@pytest.mark.parametrize(("mark", "left"), [("purged", []), ("erased", [ANSWER])])
def test_what_was_removed_does_not_come_back(ws, tmp_path, mark, left):
    ws.resource(Episodes).set_mark(f"{mark} {SESSIONS['codex']}", clock.seconds("2027-01-02T15:04:31.2Z"))
    learn_transcripts(ws, [write_rows(tmp_path / "t.jsonl", recorded("codex", ws.root))])
    assert texts(ws) == left


def test_claude_code_s_own_text_and_narration_are_left_out(ws, tmp_path):
    def assistant(block, name):
        return claude(ws, "assistant", [block], message={"id": name, "stop_reason": None})

    transcript = [
        claude(ws, "user", "Caveat", isMeta=True),
        claude(ws, "user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        claude(ws, "user", "<bash-stdout>secret listing</bash-stdout>"),
        claude(ws, "user", "A summary", isCompactSummary=True),
        claude(ws, "user", "memoor: notes from earlier sessions"),
        claude(
            ws, "user", ["<system-reminder>Rules</system-reminder>", {"type": "image"}, "Why is <div> empty?"]
        ),
        assistant({"type": "text", "text": "Let me look."}, "a"),
        assistant({"type": "tool_use", "name": "Read"}, "a"),
        claude(ws, "user", [{"type": "tool_result", "content": "output"}]),
        claude(ws, "user", "A subagent's task", isSidechain=True),
        assistant({"type": "thinking", "thinking": "Hmm"}, "b"),
        assistant({"type": "text", "text": "It has no children."}, "b"),
        assistant({"type": "text", "text": "I added one."}, "b"),
        claude(ws, "user", "[Request interrupted by user]"),
        claude(ws, "user", "Work in another project", cwd=str(tmp_path)),
        claude(ws, "assistant", "API Error: 500", isApiErrorMessage=True),
        {"type": "user", "message": 7},
    ]
    assert learn_transcripts(ws, [write_rows(tmp_path / "t.jsonl", transcript)]).broken_rows == 1
    assert texts(ws) == ["Why is <div> empty?", "It has no children.\n\nI added one."]


def test_early_codex_transcripts_are_read_and_subagents_are_not(ws, tmp_path):
    conversation = [
        codex_message("user", "<environment_context>cwd</environment_context>"),
        codex_message("user", "# AGENTS.md instructions for shop"),
        codex_message(
            "user", "# Context from my IDE setup:\ncart.py\n## My request for Codex:\nRound the total"
        ),
        codex_message("assistant", "Looking."),
        codex("response_item", type="function_call"),
        codex_message("assistant", "Rounded."),
        codex_message("user", "Push it"),
        codex_message("assistant", "Pushing.", phase="commentary"),
    ]
    for name, source in (("main", "cli"), ("helper", {"subagent": "review"})):
        opening = codex("session_meta", id=name, cwd=str(ws.root), source=source)
        write_rows(tmp_path / "logs" / f"{name}.jsonl", [opening, *conversation])
    learn_transcripts(ws, [tmp_path / "logs"])
    assert texts(ws) == ["Round the total", "Rounded.", "Push it"]


def test_secrets_reach_no_stored_byte(ws, tmp_path):
    key = "AKIA" + "IOSFODNN7EXAMPLQ"
    row = {
        "session": key,
        "turn": key,
        "speaker": key,
        "text": f"Deploy with {key} <private>my diary</private>",
    }
    host_row = claude(ws, "user", f"Deploy using {key}", gitBranch=key)
    learn_transcripts(
        ws, [write_rows(tmp_path / "g.jsonl", [row]), write_rows(tmp_path / "c.jsonl", [host_row])]
    )
    assert len(search(ws, None, "off", "deploy")) == 2
    everything = bytes_under(ws.project.home).lower()
    assert key.lower().encode() not in everything
    assert b"diary" not in everything


@pytest.mark.parametrize(
    "row",
    [
        {
            "session": "7",
            "turn": "3",
            "speaker": "user",
            "text": "Café opens",
            "time": "2026-03-02T10:00:00Z",
        },
        {"session_id": 7, "turn_id": 3, "role": "Human", "content": "Café opens", "timestamp": 1772445600},
        {"sessionId": "7", "id": 3.0, "role": "user", "content": ["Café opens"], "at": "1772445600000"},
        {
            "Session ID": "7",
            "Turn": "3",
            "id": "x",
            "Text": "Café opens",
            "Date": "2 March 2026",
            "time": None,
        },
    ],
)
def test_the_generic_form_is_liberal(ws, tmp_path, row):
    file = tmp_path / "notes.txt"
    file.write_text(f"\r\n{json.dumps(row, ensure_ascii=False)}\r\n", encoding="utf-8-sig", newline="")
    assert learn_transcripts(ws, [file])[2:6] == (1, 0, 0, 0)
    assert learn_transcripts(ws, [file]).turns == 0
    (said,) = search(ws, None, "off", "cafe")
    assert (said.session, said.turn, said.speaker, said.to_json()["date"]) == ("7", "3", "user", "2026-03-02")


def test_generic_rows_without_ids_or_with_one_id_are_all_kept_once(ws, tmp_path):
    given = [{"text": "one"}, {"text": "two"}, {"turn": 1, "text": "three"}, {"turn": 1, "text": "four"}]
    file = write_rows(tmp_path / "chat.jsonl", [*given, {"role": "tool", "text": "output"}])
    assert [learn_transcripts(ws, [file]).turns for _ in range(2)] == [4, 0]
    assert stored(ws) == [("chat", "user", row["text"]) for row in given]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("{oops", "not a JSON object"),
        ({"speaker": "user"}, "no text"),
        ({"text": "x", "time": "01/02/2026"}, "two ways"),
        ({"text": "x", "time": 1e30}, "not a date"),
        ({"text": "x", "session": {}}, "neither a string nor a number"),
    ],
)
def test_a_generic_row_that_cannot_be_used_is_named(ws, tmp_path, row, reason):
    file = write_rows(tmp_path / "chat.jsonl", ["", row])
    with pytest.raises(InvalidInputError, match=rf"chat\.jsonl:2: .*{reason}"):
        learn_transcripts(ws, [file])
    learnt = learn_transcripts(ws, [write_rows(file, [{"text": "fine"}])])
    assert learnt.turns == 1
    assert learnt.problems[0].startswith(f"{file}:2: ")


def test_an_overlong_row_is_skipped_and_lines_keep_their_numbers(ws, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROW_BYTES", 100)
    file = write_rows(tmp_path / "chat.jsonl", [{"text": "x" * 350}, "?", {"text": "fine"}])
    problems = learn_transcripts(ws, [file]).problems
    assert [problem.removeprefix(str(file))[:3] for problem in problems] == [":1:", ":2:"]
    assert texts(ws) == ["fine"]


def test_a_missing_path_is_refused_before_anything_is_imported(ws, tmp_path):
    with pytest.raises(InvalidInputError, match="absent"):
        learn_transcripts(ws, [write_rows(tmp_path / "chat.jsonl", [{"text": "x"}]), tmp_path / "absent"])
    assert stored(ws) == []
