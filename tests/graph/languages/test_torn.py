import random
import re

from graph.languages import (
    test_c_family,
    test_csharp,
    test_go,
    test_java,
    test_kotlin,
    test_php,
    test_ruby,
    test_rust,
)

PROJECTS = [test_c_family.C, test_c_family.CPP]
PROJECTS += [
    each.SHOP for each in (test_csharp, test_go, test_java, test_kotlin, test_php, test_ruby, test_rust)
]


def test_torn_files_of_any_language_never_stop_the_index(repo, index):
    rng = random.Random(0)
    for number, files in enumerate(PROJECTS * 6):
        for path, code in files.items():
            words = re.findall(r"\w+|\s+|\W", code)
            for _ in range(len(words) // 25):
                words[rng.randrange(len(words))] = rng.choice(["", "", rng.choice(words), *"([{'<.:"])
            repo.write(f"p{number}/{path}", "".join(words))
    assert index.refresh().complete
    found = [index.fingerprint(path, symbol.name) for path in index.files() for symbol in index.symbols(path)]
    assert len(found) > 300
    assert all(found)
