import pytest

from memoor.graph.index import CodeIndex


@pytest.fixture
def index(repo, tmp_path):
    index = CodeIndex(repo.root, tmp_path / "cache")
    yield index
    index.close()
