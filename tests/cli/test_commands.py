import json
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from memoor.cli.main import memoor as program
from stores import AWS_KEY, CART, save, store_folder, texts
from support import MEMOOR

MEMORY_KEYS = {"id", "kind", "scope", "text", "path", "state", "anchors"}


def commands(group):
    for command in group.commands.values():
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


def test_every_command_and_option_has_help():
    for command in commands(program):
        assert command.help, command.name
        assert all(each.help for each in command.params if isinstance(each, click.Option)), command.name


def test_help_loads_no_heavy_module_and_creates_no_store(repo, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = repo.run("--help")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "yaml", "sqlite3", "rich", "mcp", "tree_sitter", "redact_secret"}
    assert all(f"  {name} " in done.stdout for name in program.commands)
    assert not store_folder().exists()


def test_each_command_on_a_memory_answers_with_that_memory(cli, repo):
    repo.write("src/cart.py", CART)
    saved = cli.json("remember", "Totals are cents.", "--on", "cart.py::total", "-C", "src")
    target = "src/cart.py::total"
    assert saved["anchors"] == [{"target": target, "state": "fresh", "now": target}]
    assert (saved["kind"], saved["scope"], Path(saved["path"]).is_absolute()) == ("note", "project", True)
    for command, *options in (["show"], ["edit", "--pin"], ["confirm"], ["share"], ["forget"], ["restore"]):
        answer = cli.json(command, saved["id"], *options)
        assert answer.keys() >= MEMORY_KEYS
        assert answer["id"] == saved["id"]
    assert cli.json("recall", "totals")[0].keys() >= MEMORY_KEYS | {"score", "why"}
    assert cli.json("recall", "kubernetes") == []
    assert cli.json("log")[0]["action"] == "restored"
    assert "Totals are cents." in cli.json("brief")["text"]
    assert cli.json("forget", saved["id"], "--purge")["id"] == saved["id"]
    assert cli.json("list") == []


def test_check_exits_1_until_the_memory_is_confirmed(cli, repo, memory):
    repo.write("cart.py", CART)
    saved = save(memory, "Totals are cents.", on=["cart.py::total"])
    repo.write("cart.py", CART.replace("sum(", "max("))
    (problem,) = cli.json("check", status=1)
    assert problem.items() >= {"id": saved.id, "problem": "changed", "target": "cart.py::total"}.items()
    assert "memoor confirm" in repo.run("check", status=1).stdout
    assert "max(" in cli.run("show", saved.id).out
    memory.confirm(saved.id)
    assert cli.json("check") == []


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["frobnicate"], "memoor --help"),
        (["remember", "x", "--kind", "idea"], "decision"),
        (["remember", ""], "say what"),
        (["remember", "x", "--on", AWS_KEY], "name its folder"),
        (["show", "../x\n"], "memoor list"),
        (["recall", "x", "--limit", "0"], "use 1 to"),
        (["import", "absent.jsonl"], "import --help"),
        (["-C", "absent", "list"], "name one"),
        (["config", "set", "stale", "x"], "caveat"),
        (["init", "--host", "emacs"], "claude-code"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_an_error_is_one_line_with_its_cure_and_exits_2(cli, arguments, cure):
    done = cli.run(*arguments, status=2)
    assert (done.out, done.err.count("\n")) == ("", 1)
    assert cure in done.err
    assert AWS_KEY not in done.err


def test_edit_opens_no_editor_without_a_terminal(repo, memory):
    assert "--text" in repo.run("edit", save(memory, "A fact.").id, status=2).stderr


def test_the_folder_and_store_can_be_named_before_or_after_the_command(cli, repo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    elsewhere = ["--home", tmp_path / "elsewhere"]
    cli.run("config", "set", "stale", "hide", "-C", repo.root, *elsewhere)
    assert cli.json("-C", repo.root, *elsewhere, "config")["stale"] == "hide"
    assert [each["name"] for each in cli.json("project", "list", "-C", repo.root, *elsewhere)] == ["my-shop"]
    assert not store_folder().exists()


def test_text_is_utf8_on_every_pipe_under_any_locale(repo, monkeypatch, tmp_path):
    for name, value in {"LC_ALL": "C", "PYTHONIOENCODING": "cp1252"}.items():
        monkeypatch.setenv(name, value)
    repo.run("remember", "-", stdin="\ufeff发票 café\r\nline two\r\n")
    repo.run("remember", "价格 naïve", "--cue", "é")
    exported = repo.run("export").stdout
    assert sorted(json.loads(line)["text"] for line in exported.splitlines()) == [
        "价格 naïve",
        "发票 café\nline two",
    ]
    assert repo.json("import", "-", stdin=exported)["already_there"] == 2
    assert "发票 café" in repo.run("recall", "发票").stdout


def test_piped_text_that_is_not_utf8_is_refused(repo):
    done = subprocess.run(
        [MEMOOR, "remember", "-"], cwd=repo.root, input=b"caf\xe9", capture_output=True, check=False
    )
    assert (done.returncode, b"not UTF-8" in done.stderr, texts(repo.root)) == (2, True, [])


def test_the_caller_is_told_of_redaction_and_of_broken_files(cli, repo):
    assert "Redacted" in cli.run("remember", f"Staging uses {AWS_KEY}").err
    repo.write(".memoor/memories/bad.md", "---\nkind: idea\n---\nx")
    done = cli.run("list", "--json")
    assert "bad.md:2" in done.err
    assert [each["text"] for each in json.loads(done.out)] == ["Staging uses [REDACTED]"]


@pytest.mark.skipif(sys.platform == "win32", reason="for Unix shells")
def test_the_shell_completes_commands_and_ids(repo, memory):
    saved = save(memory, "A fact.")
    assert "_MEMOOR_COMPLETE" in repo.run("completion", "zsh").stdout
    for words, expected in (("memoor remem", "remember"), (f"memoor show {saved.id[:2]}", saved.id)):
        asked = {
            "_MEMOOR_COMPLETE": "bash_complete",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        output = subprocess.check_output([MEMOOR], cwd=repo.root, env=os.environ | asked, text=True)
        assert output == f"plain,{expected}\n"


def test_an_unforeseen_failure_exits_2_and_not_as_a_stale_memory_would(cli, monkeypatch):
    monkeypatch.setattr("memoor.api.Memoor.check", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in cli.run("check", status=2).err
