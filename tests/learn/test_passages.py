import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from assistant import use_model
from memoor.base import clock, database
from memoor.learn import episodes
from memoor.learn.passages import embedding, periods
from memoor.learn.passages.index import FILE_NAME, catch_up
from memoor.learn.passages.passage import split
from memoor.learn.passages.returning import returning_to
from memoor.learn.passages.search import search
from past_support import bytes_under, talk

RETRIES = (
    "Webhook deliveries are retried 5 times with exponential backoff, then parked in the dead-letter table."
)
INVOICES = (
    "Invoice PDFs are rendered by WeasyPrint, because wkhtmltopdf mangles the Greek letters in addresses."
)


@pytest.fixture
def ws(memory):
    ws = memory.workspace
    talk(ws, "retries", "2026-03-02", "How should failed webhook deliveries be retried?", RETRIES)
    talk(ws, "invoices", "2026-04-10", "Which library should render the invoice PDFs?", INVOICES)
    talk(
        ws,
        "chatter",
        "2026-04-11",
        "run the tests again",
        "All 212 tests pass.",
        "thanks, looks good",
        "Glad to help!",
    )
    return ws


@pytest.fixture
def model(ws, memory, repo, monkeypatch):
    """The real model and its name, with all passages embedded."""
    use_model(monkeypatch, repo)
    name = memory.settings().model
    loaded = memory.meaning.load(name)
    assert embedding.fill(ws, loaded, name) == 0
    return loaded, name


@pytest.fixture(params=["words", "model"])
def either(request):
    return request.getfixturevalue("model") if request.param == "model" else (None, "off")


def found(ws, query, using=(None, "off"), **options):
    return [passage.text for passage in search(ws, *using, query, 8, **options)]


def erase(ws, text):
    record = ws.resource(episodes.Episodes)
    record.db.execute("DELETE FROM turns WHERE text = ?", (text,))
    record.set_mark("erasures", (record.mark("erasures") or 0) + 1)


def test_a_passage_is_quoted_with_its_date_session_and_turn(ws, either):
    best = search(ws, *either, "webhook backoff", 8)[0].to_json()
    expected = {"kind": "episode", "text": RETRIES, "date": "2026-03-02", "session": "retries", "turn": "t1"}
    assert best.items() >= (expected | {"id": None, "scope": None, "path": None, "state": None}).items()
    assert "backoff" in best["why"]


def test_a_passage_has_every_key_of_a_recalled_memory(ws, memory):
    memory.remember("Webhook backoff is capped at an hour.")
    assert (
        search(ws, None, "off", "webhook backoff")[0].to_json().keys()
        >= memory.recall("capped")[0].to_json().keys()
    )


@pytest.mark.parametrize("query", ["best sourdough starter", 'NEAR("x" OR *) -- ; \ud800', "the", "\0"])
def test_an_unrelated_query_finds_nothing(ws, either, query):
    assert found(ws, query, either) == []


def test_the_model_finds_a_paraphrase(ws, model):
    assert found(ws, "printable billing documents") == []
    assert INVOICES in found(ws, "printable billing documents", model)[:2]


def test_an_answer_is_found_through_its_question(ws, either):
    talk(
        ws,
        "cache",
        "2026-05-01",
        "Where should the shopping carts be kept?",
        "PostgreSQL, so nothing new is run.",
    )
    assert "PostgreSQL, so nothing new is run." in found(ws, "shopping carts", either)[:2]


@pytest.mark.parametrize(
    "later",
    [
        "Actually, make it 8 for webhook deliveries: partners have long outages.",
        "Webhook deliveries are retried 8 times with exponential backoff.",
    ],
)
def test_a_later_amendment_comes_first(ws, either, later):
    talk(ws, "amended", "2026-06-01", later, "Done.")
    talk(
        ws, "imported late", "2026-01-01", "Webhook deliveries are retried 2 times with exponential backoff."
    )
    embedding.fill(ws, *either)
    passages = search(ws, *either, "how many times are webhook deliveries retried", 8)
    assert passages[0].text == later
    assert RETRIES in [passage.text for passage in passages]
    assert [each.score for each in passages] == sorted((each.score for each in passages), reverse=True)
    assert (
        returning_to(ws, *either, "what did we decide about retrying webhook deliveries?", "now").text
        == later
    )


def test_a_date_in_the_query_picks_the_conversation(ws):
    talk(ws, "again", "2026-08-20", "Webhook deliveries now carry a signature header.")
    assert search(ws, None, "off", "webhook deliveries on 2 March 2026")[0].session == "retries"
    assert search(ws, None, "off", "webhook deliveries in August 2026")[0].session == "again"


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("on March 2nd", "2026-03-02"),
        ("in December", "2025-12-01"),
        ("the 3rd of May, 2024", "2024-05-03"),
        ("2026-02-01", "2026-02-01"),
        ("yesterday", "2026-06-13"),
        ("it may fail", None),
        ("on 31 February", None),
    ],
)
def test_periods(query, start):
    period = periods.named_in(query, clock.seconds("2026-06-15T12:00:00Z"))
    assert (period and clock.iso(period.start)[:10]) == start


def test_a_long_turn_gives_its_one_relevant_piece(ws):
    filler = [f"Step {n} tidied the imports of module number {n}." for n in range(80)]
    text = " ".join([*filler[:40], "The ledger is sharded by tenant.", *filler[40:]])
    talk(ws, "long", "2026-05-05", text)
    (piece,) = found(ws, "ledger sharded")
    assert "The ledger is sharded by tenant." in piece
    assert len(piece) <= 700
    assert " ".join(split(text)) == text
    assert "".join(split("字" * 2000)) == "字" * 2000


def test_words_without_spaces_are_found(ws):
    talk(ws, "zh", "2026-05-05", "我们决定把会话保存在数据库里")
    assert found(ws, "会话") == ["我们决定把会话保存在数据库里"]


def test_deleted_turns_vanish_from_results_and_from_the_files(ws, either):
    assert INVOICES in found(ws, "WeasyPrint invoices", either)
    erase(ws, INVOICES)
    assert INVOICES not in found(ws, "WeasyPrint invoices", either)
    assert b"wkhtmltopdf" not in bytes_under(ws.project.cache)
    assert found(ws, "webhook backoff", either)[0] == RETRIES


def test_a_locked_index_still_answers_but_not_with_deleted_turns(ws):
    catch_up(ws)
    ws.close()
    ws.wait = 0.01
    erase(ws, INVOICES)
    with closing(sqlite3.connect(ws.project.cache / FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert INVOICES not in found(ws, "WeasyPrint invoices")
        assert found(ws, "webhook backoff")[0] == RETRIES


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_an_index_that_is_deleted_under_a_server_is_made_anew(ws, model):
    database.delete(ws.project.cache / FILE_NAME)
    assert found(ws, "webhook backoff", model)[0] == RETRIES
    assert (ws.project.cache / FILE_NAME).exists()
    assert embedding.waiting(ws) == 8


def test_a_replaced_record_of_episodes_empties_the_index(ws):
    catch_up(ws)
    ws.close()
    database.delete(ws.project.folder / episodes.FILE_NAME)
    talk(ws, "new", "2026-07-01", "Carts expire after a fortnight.")
    assert found(ws, "webhook backoff") == []
    assert found(ws, "carts expire") == ["Carts expire after a fortnight."]


def test_catching_up_stops_at_the_deadline_and_goes_on_later(ws):
    talk(ws, "many", "2026-05-05", *(f"Remark number {n}" for n in range(300)), "The ledger is sharded.")
    assert not catch_up(ws, time.monotonic())
    assert catch_up(ws)
    assert found(ws, "ledger")[0] == "The ledger is sharded."


def test_a_passage_deleted_while_it_is_embedded_gets_no_vector(ws, model):
    talk(ws, "brief", "2026-05-05", "A remark that is soon erased.")
    catch_up(ws)
    embedded = embedding.embed(model[0], embedding.next_batch(ws, model[1]))
    erase(ws, "A remark that is soon erased.")
    talk(ws, "brief", "2026-05-05", "Another in its place.")
    catch_up(ws)
    embedding.keep(ws, model[1], embedded)
    assert embedding.waiting(ws) == 1


def test_another_model_embeds_everything_again(ws, model):
    assert found(ws, "printable billing documents", (model[0], "other")) == []
    steps = []
    embedding.fill(ws, model[0], "other", progress=lambda *step: steps.append(step))
    assert steps[-1] == (8, 8)


def test_a_prompt_that_returns_to_a_subject_gets_the_answer(ws, either):
    prompt = "which library did we pick for rendering invoice PDFs?"
    assert returning_to(ws, *either, prompt, "now").text == INVOICES
    assert returning_to(ws, *either, prompt, "invoices") is None


@pytest.mark.parametrize(
    "prompt",
    [
        "run the tests again",
        "thanks, looks good",
        "add a docstring to the invoice model",
        "what did we say about DNS?",
    ],
)
def test_other_prompts_get_nothing(ws, either, prompt):
    assert returning_to(ws, *either, prompt, "now") is None


@pytest.mark.parametrize("answer", ["Done.", "That is finished and committed; the linter reports nothing."])
def test_a_past_request_without_an_answer_is_not_repeated_back(ws, either, answer):
    prompt = "Migrate the ledger tables to partitioned storage by tenant"
    talk(ws, "unanswered", "2026-05-05", prompt, answer)
    embedding.fill(ws, *either)
    assert returning_to(ws, *either, prompt, "now") is None


def test_the_gate_needs_no_numpy_without_a_model(ws):
    script = (
        "import sys; from memoor.memory.workspace import Workspace\n"
        "from memoor.learn.passages.returning import returning_to\n"
        "said = returning_to(Workspace.at(), None, '', 'how did we retry webhook deliveries?', 'now')\n"
        "print(said.session, 'numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ws.root).split() == [
        b"retries",
        b"False",
    ]
