"""Tables in which each item has both a spelling, for the writers, and the value that readers must find."""
import datetime
import email.utils
import random
from typing import NamedTuple

UTC = datetime.timezone.utc
ODD_TEXTS = ["", "NA", '"', ",", ";", "\n", "\r\n", "\t", "\\", "|", "=1+1", "-x", "@", "\x00", "\x1f", "\x7f", "é",
             "日本", "\u2028", "\ud7ff", "\ufeff", "😀", "\U0010ffff", "a b", "z" * 63]
ODD_REALS = [".5", "-.5", "1.", "1E3", "1.e-2", "0", "-0", "-0.0", "0.10", "9007199254740992", "5e-324",
             "1.7976931348623157e308", "-1.7976931348623157e+308"]


class Item(NamedTuple):
    text: str | None  # None is marked as null
    value: object


class Column(NamedTuple):
    name: str
    type: str
    is_list: bool
    rows: list  # of lists of items

    def values(self):
        if self.is_list:
            return [[item.value for item in items] for items in self.rows]
        return [items[0].value if items else None for items in self.rows]


def random_text(rng):
    parts = [rng.choice([rng.choice(ODD_TEXTS), f"{rng.getrandbits(40):x}"]) for _ in range(rng.choice([1, 1, 2, 30]))]
    return Item("".join(parts), "".join(parts))


def random_integer(rng):
    value = rng.choice([0, -2**63, 2**63 - 1]) if rng.random() < 0.02 else rng.randrange(-2**63, 2**63)
    value >>= rng.choice([0, 20, 50, 60])
    return Item(str(value), value)


def random_real(rng):
    text = rng.choice([rng.choice(ODD_REALS), f"{rng.uniform(-1000, 1000):.2f}", repr(rng.gauss(0, 1)),
                       f"{rng.uniform(-9, 9):.5f}e{rng.randrange(-300, 300)}"])
    return Item(text, float(text))


def random_boolean(rng):
    text = rng.choice(["true", "false", "TRUE", "False"])
    return Item(text, text.lower() == "true")


def random_date(rng):
    value = datetime.date.fromordinal(rng.randint(1, datetime.date.max.toordinal()))
    return Item(value.isoformat().replace("-", rng.choice(["-", ""])), value)


def random_timestamp(rng):
    since_epoch = datetime.timedelta(seconds=rng.randrange(-2 * 10**9, 4 * 10**9),
                                     microseconds=rng.choice([0, 250000, rng.randrange(10**6)]))
    value = datetime.datetime.fromtimestamp(0, UTC) + since_epoch
    local = value.astimezone(datetime.timezone(datetime.timedelta(minutes=rng.randrange(-720, 720, 15))))
    spellings = [local.isoformat(), value.replace(tzinfo=None).isoformat(" ")]
    if value.microsecond == 0:
        spellings.append(email.utils.format_datetime(local))
    return Item(rng.choice(spellings), value)


MAKERS = {"text": random_text, "integer": random_integer, "real": random_real, "boolean": random_boolean,
          "date": random_date, "timestamp": random_timestamp}


def random_column(rng, name, kind, is_list, size):
    """Of few values or many, with few nulls or many, and with runs of equal rows or without."""
    few = [MAKERS[kind](rng) for _ in range(rng.choice([0, 0, 1, 2, 5, 300]))]
    null_rate = rng.choice([0, 0, 0.02, 0.3, 0.5, 0.98, 1])
    repeat_rate = rng.choice([0, 0, 0.95])
    nulls = [None] if kind == "text" else [None, "", "NA", "n/a", "-", "NULL", "NaN"]

    def item():
        if rng.random() < null_rate:
            return Item(rng.choice(nulls), None)
        return rng.choice(few) if few else MAKERS[kind](rng)

    def row():
        if rng.random() < null_rate / 2:
            return []
        return [item() for _ in range(rng.choice([0, 1, 1, 2, 3, 20]) if is_list else 1)]

    rows = []
    while len(rows) < size:
        rows.append(rows[-1] if rows and rng.random() < repeat_rate else row())
    return Column(name, kind, is_list, rows)


def random_table(seed, size):
    """A column of each type, and a list of each."""
    rng = random.Random(seed)
    return [random_column(rng, f'{kind}.é, "list"' if is_list else kind, kind, is_list, size)
            for kind in MAKERS for is_list in (False, True)]
