"""Looking into a store from outside, as a person or an intruder would."""

import io
import json
import os
from pathlib import Path

from memoor.api import Memoor
from support import Repo

CART = "def total(items):\n    return sum(item.cents * item.count for item in items)\n"
AWS_KEY = "AKIA" + "Q3ZK7VB9XW2LM5TN"


def store_folder():
    return Path(os.environ["MEMOOR_HOME"])


def save(memoor, text, **options):
    return memoor.remember(text, **options).judged.memory


def texts(place):
    """The current memories' texts, of an open `Memoor` or as a new process would see them in a folder."""
    if isinstance(place, Memoor):
        return sorted(judged.memory.text for judged in place.list())
    with Memoor(place) as memoor:
        return texts(memoor)


def save_in(folder, text, **options):
    with Memoor(folder) as memoor:
        return save(memoor, text, **options)


def holding(word, *folders):
    """The files that hold `word`, in their bytes or their name, in any case."""
    wanted = word.lower().encode()
    files = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return [file for file in files if wanted in (os.fsencode(file.name) + file.read_bytes()).lower()]


def rows(*objects):
    return io.BytesIO("".join(json.dumps(each) + "\n" for each in objects).encode())


def rewrite(path, old, new):
    data = Path(path).read_bytes()
    assert old.encode() in data
    Path(path).write_bytes(data.replace(old.encode(), new.encode()))


def clone(repo, target):
    repo.git("clone", "-q", repo.root, target)
    return Repo(target.resolve())
