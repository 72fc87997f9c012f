"""A small project and the steps that tests of anchors share."""

from memoor.api import Memoor
from support import Repo

TOTAL = """\
def total(items, tax=0.2):
    net = sum(item.price * item.count for item in items)
    log('total', net)
    return round(net * (1 + tax), 2)
"""
CART = """\
class Cart(Base):
    limit: int = 50

    def add(self, item):
        if len(self.items) >= self.limit:
            raise Full(item)
        self.items.append(item)

    def close(self):
        pass
"""
CONFIG = "[server]\nworkers = 4\ntimeout = 30\nhost = 'localhost'\nlog_level = 'info'\n"


class Shop(Repo):
    """Each operation opens the project afresh, as a command would."""

    def call(self, operation, *arguments, folder="", **options):
        with Memoor(self.root / folder) as memoor:
            return getattr(memoor, operation)(*arguments, **options)

    def anchor(self, target, **options):
        """The id of a new memory on `target`."""
        return self.call("remember", f"Note {len(self.call('list'))}", on=target, **options).judged.memory.id

    def verdict(self, memory_id):
        (verdict,) = self.call("show", memory_id).anchors
        return verdict.state, verdict.now

    def edit(self, name, old, new):
        path = self.root / name
        assert old.encode() in path.read_bytes()
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("add", "-A")
        self.git("mv", old, new)

    def remove(self, name):
        self.git("add", "-A")
        self.git("rm", "-rqf", name)


def stocked(repo):
    shop = Shop(repo.root)
    shop.write("shop/prices.py", f"RATE = 0.2\n\n\n{TOTAL}")
    shop.write("shop/cart.py", CART)
    shop.write("conf/app.toml", CONFIG)
    shop.commit()
    return shop
