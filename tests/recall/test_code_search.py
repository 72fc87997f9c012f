import sqlite3
import time
from contextlib import ExitStack, closing

import pytest

from memoor.base.settings import Settings
from memoor.graph.history.index import History
from memoor.graph.index import CodeIndex
from memoor.recall.code import vectors
from memoor.recall.code.search import CodeSearch
from memoor.recall.model import Model, locate
from support import unavailable

MODEL = Settings().model
SHOP = {
    "shop/sessions.py": '''
        class SessionStore:
            def save(self, session):
                self.db.write(session)

            def expire(self, session):
                """Forget a visitor who has been idle for too long."""
                self.db.delete(session)

        def save_all(stores):
            for store in stores:
                store.save(store.session)
    ''',
    "shop/billing.py": '''
        def refund(order):
            """Give the money back to a customer."""
            gateway.reverse(order.charge)

        def invoice(order):
            return render(order, vat=True)
    ''',
    "shop/views.py": """
        def cancel(order):
            refund(order)
            log("refund", order)
            notify("refund sent", order)
    """,
    "web/images.ts": """
        /** Make a picture smaller. */
        export function thumbnail(source: Blob): Blob { return scale(source, 0.1); }
    """,
    "tests/test_billing.py": """
        def refund(order):
            return refund_of(order)

        def test_refund_order():
            assert refund(order).refunded
    """,
    "deploy/compose.yaml": "services: {}\n",
}


class Counting:
    """The real model, and what it was given."""

    def __init__(self, model):
        self._model = model
        self.texts = []

    def embed(self, text):
        self.texts.append(text)
        return self._model.embed(text)


@pytest.fixture(scope="module")
def real_model(tmp_path_factory):
    files = locate(tmp_path_factory.mktemp("store"), MODEL)
    if files is None:
        unavailable("the embedding model cannot be downloaded")
    return Model(files)


@pytest.fixture
def model(real_model):
    return Counting(real_model)


@pytest.fixture
def opened(tmp_path):
    """Opens a checkout's code index, refreshed, and a search over it that has not caught up."""
    with ExitStack() as stack:

        def open_search(root, **options):
            folder = tmp_path / "cache" / root.name
            code = stack.enter_context(closing(CodeIndex(root, folder)))
            code.refresh()
            return code, stack.enter_context(closing(CodeSearch(code, folder, folder.parent, **options)))

        yield open_search


@pytest.fixture
def shop(repo):
    for path, code in SHOP.items():
        repo.write(path, code)
    repo.commit("Start")
    return repo


@pytest.fixture
def find(shop, opened):
    code, search = opened(shop.root)

    def current_targets(query, *arguments, **options):
        code.refresh()
        assert search.catch_up()
        return targets(search.search(query, *arguments, **options))

    return current_targets


def targets(hits):
    return [hit.target for hit in hits]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("save", "shop/sessions.py::SessionStore.save"),
        ("SessionStore.expire", "shop/sessions.py::SessionStore.expire"),
        ("SessionStore::expire", "shop/sessions.py::SessionStore.expire"),
        ("`sessionstore`", "shop/sessions.py::SessionStore"),
        ("SessionSt", "shop/sessions.py::SessionStore"),
        ("umbnai", "web/images.ts::thumbnail"),
        ("refund()", "shop/billing.py::refund"),
        ("tests/test_billing.py::refund", "tests/test_billing.py::refund"),
        ("billing.refund", "shop/billing.py::refund"),
        ("shop\\views.py", "shop/views.py"),
        ("compose.yaml", "deploy/compose.yaml"),
    ],
)
def test_a_name_comes_first_even_before_any_word_is_indexed(shop, opened, query, first):
    _, search = opened(shop.root)
    assert search.search(query)[0].target == first
    search.catch_up()
    assert search.search(query)[0].target == first


def test_a_hit_tells_its_line_its_kind_and_why(shop, opened):
    _, search = opened(shop.root)
    search.catch_up()

    hits = search.search("expire")
    assert (hits[0].line, hits[0].kind, hits[0].why) == (5, "method", "exact name")
    assert search.search("who adds vat")[0].why == "words"
    scores = [hit.score for hit in search.search("refund")]
    assert scores == sorted(scores, reverse=True)


def test_words_find_the_symbol_that_holds_them(find):
    assert find("idle visitors")[0] == "shop/sessions.py::SessionStore.expire"
    assert find("smaller pictures")[0] == "web/images.ts::thumbnail"
    assert find("session store")[0] == "shop/sessions.py::SessionStore"


def test_a_definition_comes_before_mentions_and_tests(find):
    assert find("refund an order")[0] == "shop/billing.py::refund"
    assert find("the test of refunding an order")[0] == "tests/test_billing.py::test_refund_order"


def test_the_limit_holds_and_nothing_is_listed_twice(find):
    found = find("order refund session", 4)
    assert len(found) == len(set(found)) == 4


@pytest.mark.parametrize(
    "query", ["", "the", "zebra", "%", "_", '" OR *', "a\0b", "\ud800", "::", ".", "z " * 9000]
)
def test_a_query_that_matches_nothing_finds_nothing(shop, find, query):
    with closing(History(shop.root, None)) as history:
        history.update()
        assert find(query, history=history) == []


def test_an_empty_checkout_has_no_hits(repo, opened):
    repo.write("empty.py", "")
    _, search = opened(repo.root)
    assert search.search("save the session") == []
    assert search.catch_up()
    assert search.search("save the session") == []


def test_edits_renames_and_deletions_are_followed(shop, find):
    assert find("idle visitors")
    shop.write("shop/sessions.py", "def purge():\n    return drop(dormant)\n")
    assert (find("idle visitors"), find("dormant ones")) == ([], ["shop/sessions.py::purge"])
    shop.git("mv", "shop/sessions.py", "shop/upkeep.py")
    assert find("dormant ones") == ["shop/upkeep.py::purge"]
    (shop.root / "shop/upkeep.py").unlink()
    assert find("dormant ones") == []


def test_only_changed_files_are_read_again_also_by_another_process(shop, opened):
    _, first = opened(shop.root)
    first.catch_up()
    shop.write("shop/views.py", "def abandon():\n    return drop(dormant)\n")
    _, second = opened(shop.root)
    steps = []

    assert second.catch_up(lambda done, total: steps.append((done, total)))
    assert steps == [(1, 1)]
    assert targets(first.search("dormant ones")) == ["shop/views.py::abandon"]


def test_the_graph_alone_makes_no_word_index(shop, tmp_path):
    shop.run("index", "--graph-only")
    made = [file.name for file in (tmp_path / "store").rglob("*.db")]
    assert any(name.startswith("code-") for name in made)
    assert not any(name.startswith(("words-", "code-vectors-")) for name in made)


def test_names_answer_when_a_deadline_cuts_the_index_short(shop, opened):
    _, search = opened(shop.root)

    assert not search.catch_up(deadline=time.monotonic())
    assert search.search("where do sessions expire")[0].target == "shop/sessions.py::SessionStore.expire"


def test_a_locked_index_still_answers(shop, opened, tmp_path):
    _, search = opened(shop.root, wait=0)
    with closing(sqlite3.connect(next((tmp_path / "cache").rglob("words-*.db")))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert not search.catch_up()
        assert search.search("make an invoice")[0].target == "shop/billing.py::invoice"
    assert search.catch_up()


def test_ignored_files_are_never_found(shop, opened):
    shop.write("local.py", "def dormant_key():\n    pass\n")
    code, search = opened(shop.root)
    search.catch_up()
    assert search.search("dormant key")

    shop.write(".gitignore", "local.py\n")
    code.refresh()
    assert code.symbols("local.py")
    assert search.search("dormant key") == search.search("dormant_key") == []
    search.catch_up()
    assert search.search("dormant key") == []


def test_no_word_of_the_source_is_stored_and_no_secret_reaches_the_model(shop, opened, model, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    shop.write("keys.py", f'def connect(key="zanzibar"):\n    """Uses {token}"""\n    login("quixotic")\n')
    _, search = opened(shop.root)
    search.fill(model, MODEL)

    stored = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*.db*")).lower()
    assert search.search("quixotic login")[0].target == "keys.py::connect"
    assert not any(word in stored for word in (b"zanzibar", b"quixot", b"a1b2c3"))
    assert "keys connect: Uses [REDACTED]" in model.texts


def test_past_messages_lead_to_a_file_that_lacks_their_words(shop, find):
    shop.write("shop/views.py", "def cancel(order):\n    refund(order, once=True)\n")
    shop.commit("Stop the double chargeback")
    with closing(History(shop.root, None)) as history:
        history.update()
        assert find("another chargeback") == []
        assert find("another chargeback", history=history) == ["shop/views.py"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("reimburse the buyer", "shop/billing.py::refund"),
        ("shrink a photo", "web/images.ts::thumbnail"),
        ("inactive user timeout", "shop/sessions.py::SessionStore.expire"),
    ],
)
def test_meaning_finds_code_that_shares_no_word_with_the_query(shop, opened, model, query, first):
    _, search = opened(shop.root)
    search.catch_up()
    assert search.search(query, model=model, model_name=MODEL) == []

    assert search.fill(model, MODEL) == 0
    best = search.search(query, model=model, model_name=MODEL)[0]
    assert (best.target, best.why) == (first, "meaning")


def test_another_worktree_embeds_only_what_differs(shop, opened, model, tmp_path):
    opened(shop.root)[1].fill(model, MODEL)
    shop.git("worktree", "add", "-q", tmp_path / "other")
    billing = tmp_path / "other/shop/billing.py"
    billing.write_bytes(billing.read_bytes().replace(b"the money", b"a payment").replace(b"vat", b"tax"))
    model.texts.clear()

    assert opened(tmp_path / "other")[1].fill(model, MODEL) == 0
    assert model.texts == ["shop billing refund: Give a payment back to a customer."]


def test_small_steps_on_another_connection_reach_a_search_that_is_open(shop, opened, model):
    (code, search), (_, background) = opened(shop.root), opened(shop.root)
    search.catch_up()
    assert search.search("shrink a photo", model=model, model_name=MODEL) == []

    waiting = search.waiting(MODEL)
    assert [background.fill(model, MODEL, seconds=0) for _ in range(waiting)] == list(range(waiting))[::-1]
    assert search.search("shrink a photo", 1, model, MODEL)[0].target == "web/images.ts::thumbnail"

    shop.write("shop/mail.py", 'def post(text):\n    """Send an e-mail."""\n')
    code.refresh()
    assert background.fill(model, MODEL) == 0
    assert search.search("deliver a letter", 1, model, MODEL)[0].target.startswith("shop/mail.py")
    assert search.search("shrink a photo", 1, model, MODEL)[0].target == "web/images.ts::thumbnail"


def test_past_the_cap_on_vectors_the_files_of_the_source_come_first(shop, opened, model, monkeypatch):
    monkeypatch.setattr(vectors, "MAX_VECTORS", 4)

    assert opened(shop.root)[1].fill(model, MODEL) == 0
    assert sorted(text.partition(":")[0] for text in model.texts) == [
        "shop billing",
        "shop sessions",
        "shop views",
        "web images",
    ]


def test_filling_ends_although_a_file_has_vanished_since_the_last_refresh(shop, opened, model):
    _, search = opened(shop.root)
    search.catch_up()
    (shop.root / "shop/billing.py").unlink()

    assert search.fill(model, MODEL, seconds=600) == 0
    assert search.waiting(MODEL) == len(["billing.py", "refund", "invoice"])
