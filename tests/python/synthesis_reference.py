"""Generated related tables with every awkward shape, and slow, obvious answers over them."""

import random
from datetime import datetime, timedelta

NEVER = datetime.max

# entity: (key, time, {link column: parent})
SCHEMA = {
    "regions": ("region_id", None, {}),
    "customers": ("customer_id", "joined_at", {"region_id": "regions", "referrer_id": "customers"}),
    "products": ("product_id", None, {}),
    "orders": ("order_id", "ordered_at", {"customer_id": "customers"}),
    "lines": ("line_id", None, {"order_id": "orders", "product_id": "products"}),
    "payments": ("payment_id", "paid_at", {"order_id": "orders"}),
    "gifts": ("gift_id", "sent_at", {"giver_id": "customers", "taker_id": "customers", "product_id": "products"}),
}
HIDDEN = {"rating": "rated_at", "rated_at": "rated_at"}


def declare(names=SCHEMA):
    """Jinja that sets `shop` to the entity set of these entities."""
    entities, links = [], []
    for name in names:
        key, time, parents = SCHEMA[name]
        known_at = {"rating": "rated_at"} if name == "orders" else None
        options = f"known_at={known_at}, static={name in ('regions', 'products')}"
        entities.append(f"trainset.entity({name!r}, ref({name!r}), {key!r}, {time!r}, {options})")
        links += [f"trainset.link('{name}.{c}', {parent!r})" for c, parent in parents.items() if parent in names]
    return f"{{% set shop = trainset.entity_set([{', '.join(entities)}], [{', '.join(links)}]) %}}"


def day(number):
    return datetime(2024, 1, 1) + timedelta(days=number)


def generate(seed=0):
    """Times are whole days, so ties abound. Some values are null, and some links lead nowhere."""
    rng = random.Random(seed)

    def maybe(value):
        return None if rng.random() < 0.08 else value

    def time(last=30):
        return maybe(day(rng.randrange(last)))

    def pick(count):
        return maybe(rng.randrange(count + 1))

    return {
        "regions": [{"region_id": n, "tax": n / 10} for n in range(2)],
        "customers": [
            {"customer_id": n, "joined_at": day(rng.randrange(12)) if n != 7 else None, "region_id": pick(2)}
            | {"referrer_id": rng.choice([None, n // 2, 99]), "credit": maybe(rng.random())}
            for n in range(8)
        ],
        "products": [{"product_id": n, "price": maybe(n + 0.5), "line": rng.choice("ab")} for n in range(4)],
        "orders": [
            {"order_id": n, "customer_id": pick(8), "ordered_at": time(), "channel": maybe(rng.choice("xxyyz"))}
            | {"fee": maybe(rng.random()), "rating": maybe(rng.randrange(5)), "rated_at": time()}
            for n in range(70)
        ],
        "lines": [
            {"line_id": n, "order_id": pick(70), "product_id": pick(4), "quantity": maybe(rng.randrange(9))}
            for n in range(160)
        ],
        "payments": [
            {"payment_id": n, "order_id": pick(70), "paid_at": time(), "paid": maybe(rng.random())} for n in range(90)
        ],
        "gifts": [
            {"gift_id": n, "giver_id": pick(8), "taker_id": pick(8), "product_id": pick(4), "sent_at": time()}
            for n in range(30)
        ],
    }


class World:
    def __init__(self, tables):
        self.tables = tables
        self.by_key = {name: {row[SCHEMA[name][0]]: row for row in rows} for name, rows in tables.items()}

    def parent(self, entity, row, column):
        return self.by_key[SCHEMA[entity][2][column]].get(row[column])

    def children(self, entity, column, keys):
        return [row for row in self.tables[entity] if row[column] is not None and row[column] in keys]

    def time(self, entity, row):
        if entity == "lines":
            return self.parent("lines", row, "order_id")["ordered_at"]
        return row.get(SCHEMA[entity][1])

    def known(self, entity, row):
        if entity in ("regions", "products"):
            return datetime.min
        _, time, links = SCHEMA[entity]
        times = [row[time] or NEVER] if time else []
        for column, name in links.items():
            parent = self.parent(entity, row, column) if name in self.tables else None
            if parent and parent is not row:
                times.append(self.known(name, parent))
            elif entity == "lines" and name == "orders":
                return NEVER
        return max(times)

    def value(self, row, column, as_of):
        return row[column] if column not in HIDDEN or (row[HIDDEN[column]] or NEVER) < as_of else None
