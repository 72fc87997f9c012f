import json
from pathlib import Path

import pytest

from assistant import CUES, DECISION, SAVE, shop, use_model
from memoor.api import Memoor

DATA = Path(__file__).parents[2] / "benchmarks" / "data" / "recall-flask"


@pytest.fixture
def memoor(repo):
    with shop(repo) as opened:
        yield opened


def texts(hits):
    return [hit.judged.memory.text for hit in hits]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("对账文件必须使用中文编码保存", "编码"),
        ("결제는 반드시 서버에서 검증한다", "결제를"),
        ("Les reçus sont envoyés à la comptabilité", "comptabilite recus"),
        ("Die Größe der Datei ist begrenzt", "GRÖSSE"),
        ("Retries are capped in fetchInvoiceBatch", "invoice"),
        ("We retried failing uploads", "retry upload"),
    ],
)
def test_words_are_found_in_any_script_and_form(memoor, text, query):
    memoor.remember(DECISION)
    memoor.remember(text)
    assert texts(memoor.recall(query)) == [text]


@pytest.mark.parametrize(
    "query", ['"', "redis OR", "NEAR(a b) *", "'; DROP TABLE files; --", "a:b {c}", "\udcff", "the"]
)
def test_a_query_is_text_not_syntax(memoor, query):
    memoor.remember("Invoices go out on Mondays.")
    assert memoor.recall(query) == []


def test_why_names_the_evidence(memoor):
    memoor.remember(DECISION, on=[SAVE])
    assert memoor.recall("stateful services")[0].why == "words: services, stateful"
    assert memoor.recall("SessionStore.save")[0].why.startswith(f"anchored to {SAVE}, which is named")


def test_a_javascript_stack_names_code(repo, memoor):
    repo.write(
        "web/api.ts", "export class Client {\n  send(body: string) { return fetch('/x', { body }); }\n}\n"
    )
    memoor.remember("The gateway drops big payloads.", on=["web/api.ts::Client.send"])
    assert texts(memoor.recall("TypeError: x\n    at async Client.send (/app/web/api.ts:2:31)")) == [
        "The gateway drops big payloads."
    ]


def test_a_memory_on_a_callee_or_base_surfaces_for_its_neighbour(repo, memoor):
    repo.write(
        "shop/checkout.py",
        """
        from shop.cart import total
        from shop.sessions import SessionStore

        class AuditedStore(SessionStore):
            pass

        def charge_card(prices):
            return total(prices)
        """,
    )
    memoor.remember("Amounts never include tax here.", on=["shop/cart.py::total"])
    memoor.remember("One instance serves all threads.", on=["shop/sessions.py::SessionStore"])
    assert memoor.recall("charge_card")[0].why == "anchored to shop/cart.py::total, which charge_card calls"
    assert "a base class of AuditedStore" in memoor.recall("AuditedStore")[0].why
    assert "which encloses SessionStore.load" in memoor.recall("SessionStore.load")[0].why


def test_private_memories_lean_to_the_recent_and_team_ones_to_the_confirmed(repo, memoor):
    for scope, folder in (("project", memoor.project.folder), ("team", repo.root / ".memoor")):
        for name, day in (("alpha", "2026-12-30"), ("gamma", "2020-01-01")):
            file = folder / "memories" / f"{name}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"---\nid: {scope}-{name}\ncreated: {day}\n---\n{name}{scope} handles deploys.\n")
    memoor.confirm("team-gamma")
    assert memoor.recall("deploys", scope="project")[0].judged.memory.id == "project-alpha"
    assert memoor.recall("deploys", scope="team")[0].judged.memory.id == "team-gamma"


@pytest.mark.parametrize(
    ("old", "new", "conflicts"),
    [
        ("Refunds are accepted for 30 days.", "Refunds are accepted for 90 days.", True),
        ("The refund window is 30 days.", "The refund window is now 90 days for all customers.", True),
        ("Always squash commits before merging.", "Never squash commits before merging.", True),
        ("Sessions use PostgreSQL, not Redis.", "Sessions use Redis, not PostgreSQL.", True),
        ("Indent Python files with tabs.", "Indent Python files with spaces.", True),
        ("Orders are partitioned by month.", "Events are partitioned by month.", False),
        ("Refunds are accepted for 30 days.", "Logs are kept for 90 days.", False),
    ],
)
def test_conflicts(memoor, old, new, conflicts):
    memoor.remember(old)
    assert [memory.text for memory in memoor.remember(new).conflicting] == [old] * conflicts
    assert len(memoor.list()) == 2
    if conflicts:
        assert texts(memoor.recall(old)) == [new, old]


def test_among_preferences_the_narrower_scope_comes_first(memoor):
    memoor.remember("Indent code with spaces.", kind="preference")
    memoor.remember("Indent code with tabs.", kind="preference", scope="user")
    assert texts(memoor.recall("indent")) == ["Indent code with spaces.", "Indent code with tabs."]


def test_meaning_finds_other_words_and_nothing_for_the_unrelated(repo, memoor, monkeypatch):
    use_model(monkeypatch, repo)
    with Memoor(repo.root) as embedding:
        for line in (DATA / "memories.jsonl").read_text(encoding="utf-8").splitlines()[:12]:
            embedding.remember(json.loads(line)["text"])
        embedding.remember(DECISION, cues=CUES)
        assert texts(embedding.recall("quicker sign-in through memcached"))[0] == DECISION
        assert embedding.recall("a recipe for banana bread") == []
