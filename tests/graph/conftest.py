import pytest

from memoor.graph.index import CodeIndex
from memoor.graph.relations import Relations


@pytest.fixture
def index(repo, tmp_path):
    index = CodeIndex(repo.root, tmp_path / "cache")
    yield index
    index.close()


@pytest.fixture
def graph(repo, index):
    """Writes files, given as a dictionary, indexes them and gives their relations."""

    def build(files):
        for path, code in files.items():
            repo.write(path, code)
        index.refresh()
        return Relations(index)

    return build


@pytest.fixture
def calls(graph):
    """The targets that one symbol of those files calls, in order of line."""

    def of(files, target):
        path, _, name = target.partition("::")
        return [link.target for link in graph(files).callees(path, name)]

    return of
