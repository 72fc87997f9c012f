import json
import sys

import pytest

from memoor.cli.main import main


class InProcess:
    """As `Repo.run` and `Repo.json`, through the real entry point, without the cost of a new interpreter."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def run(self, *arguments, status=0):
        self._monkeypatch.setattr(sys, "argv", ["memoor", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = self._capsys.readouterr()
        assert (ended.value.code or 0) == status, printed.out + printed.err
        return printed

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).out)


@pytest.fixture
def cli(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.root)
    return InProcess(monkeypatch, capsys)
