import re
from operator import attrgetter
from pathlib import Path

from memoor.api import Memoor
from stores import CART

PAGE = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")


def test_the_documented_example_prints_what_the_page_says(repo, monkeypatch, capsys):
    code, output = re.findall(r"(?s)```\w+\n(.*?)```", PAGE)
    repo.write("src/cart.py", CART)
    monkeypatch.chdir(repo.root)
    exec(code, {})
    assert capsys.readouterr().out == output


def test_every_documented_method_exists(repo):
    table = "".join(line.split("|")[1] for line in PAGE.splitlines() if line.startswith("| `"))
    names = re.findall(r"`([\w.]+)\(", table)
    assert len(names) > 25
    with Memoor(repo.root) as memoor:
        assert all(callable(attrgetter(name)(memoor)) for name in names)
