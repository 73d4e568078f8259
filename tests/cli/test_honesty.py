"""Generated queries of generated collections, at a small --size, against brute force.

Whatever is called exact is right. No estimated count or sum has a width of zero. The rows shown are covered.
"""
import collections
import json
import math
import os
import random
import statistics

import pytest
from program import ask, write

COLLECTIONS = int(os.environ.get("STATSREDUCE_COLLECTIONS", 40))
QUERIES = 40
SHOWN = 25

NUMBERS = [
    lambda draw: 7,
    lambda draw: draw.randrange(10),
    lambda draw: draw.randrange(-500, 1000),
    lambda draw: round(draw.lognormvariate(3, 1.5) * 4) / 4,
    lambda draw: 10**6 if draw.random() < 0.002 else 0,
    lambda draw: draw.randrange(3000) if draw.random() < 0.1 else draw.choice([None, "NA", "", " "]),
]


def draw_records(draw):
    number, weight = draw.choice(NUMBERS), draw.choice(NUMBERS)
    count = draw.choice([300, 2000, 6000])
    users, regions, labels = draw.choice([30, 900, 1100, 10**6]), draw.choice([1, 5, 200]), draw.choice([4, 2000])
    return [{"region": f"r{i * regions // count}", "c": f"c{int(draw.paretovariate(1)) % 40}" if i % 9 else None,
             "u": f"u{draw.randrange(users)}", "n": number(draw),
             "d": f"{draw.randrange(2019, 2022)}-{draw.randrange(1, 13):02}-{draw.randrange(1, 29):02}",
             "t": draw.choice(["ab", "abc ", " " * 30, "", "x" * draw.randrange(20)]),
             "k": [(f"k{draw.randrange(labels)}", weight(draw)) for _ in range(draw.choice([0, 0, 1, 2, 5]))],
             "tags": [(draw.choice("ab"), draw.randrange(6)) for _ in range(draw.randrange(3))]}
            for i in range(count)]


def as_xml(records):
    def attribute(name, value):
        return "" if value is None else f' {name}="{value}"'

    regions = collections.defaultdict(str)
    for e in records:
        regions[e["region"]] += (
            f'<e{"".join(attribute(name, e[name]) for name in "cund")}><t>{e["t"]}</t>' +
            "".join(f'<k{attribute("w", w)}>{label}</k>' for label, w in e["k"]) +
            "".join(f'<tag k="{k}" v="{v}"/>' for k, v in e["tags"]) + "</e>\n")
    return "<r>" + "".join(f'<g name="{name}">{content}</g>' for name, content in regions.items()) + "</r>"


def is_number(value):
    return isinstance(value, (int, float))


def tagged(e, key):
    return [v for k, v in e["tags"] if k == key]


# Each XPath, and the same in Python.
FILTERS = {
    "": lambda e: True,
    "[@c = 'c1']": lambda e: e["c"] == "c1",
    "[@c = 'c17']": lambda e: e["c"] == "c17",
    "[not(@c)]": lambda e: e["c"] is None,
    "[@u = 'u7']": lambda e: e["u"] == "u7",
    "[not(starts-with(@u, 'x'))]": lambda e: True,
    "[@n > 5]": lambda e: is_number(e["n"]) and e["n"] > 5,
    "[@d >= '2021-11']": lambda e: e["d"] >= "2021-11",
    "[k]": lambda e: bool(e["k"]),
    "[k = 'k1' and @c]": lambda e: e["c"] and any(label == "k1" for label, _ in e["k"]),
    "[tag[@k = 'a']/@v = '3']": lambda e: 3 in tagged(e, "a"),
    "[../@name = 'r0']": lambda e: e["region"] == "r0",
}
DIMENSIONS = {
    "@c": lambda e: [e["c"]],
    "@u": lambda e: [e["u"]],
    "../@name": lambda e: [e["region"]],
    "substring(@d, 1, 7)": lambda e: [e["d"][:7]],
    "t": lambda e: [e["t"].strip() or None],
    "k": lambda e: [label for label, _ in e["k"]],
    "tag[@k = 'a']/@v": lambda e: map(str, tagged(e, "a")),
}
MEASURES = {
    "@n": lambda e: [e["n"]],
    "@n * -2": lambda e: [e["n"] * -2] if is_number(e["n"]) else [],
    "k/@w": lambda e: [w for _, w in e["k"]],
    "sum(k/@w)": lambda e: [sum(w for _, w in e["k"] if is_number(w))],
    "count(k)": lambda e: [len(e["k"])],
    "string-length(t)": lambda e: [len(e["t"])],
    "tag[@k = 'b']/@v": lambda e: tagged(e, "b"),
    "t/following-sibling::k/@w": lambda e: [w for _, w in e["k"]],
}
AGGREGATES = {"sum": math.fsum, "avg": statistics.fmean, "min": min, "max": max, "median": statistics.median_low,
              "distinct": lambda values: len(set(values))}


def draw_query(draw, records):
    """The query, and for each group its value of each aggregate."""
    condition = draw.choice(["", *FILTERS])
    by = draw.choice([[], *([name] for name in DIMENSIONS), ["@c", "../@name"]])
    aggregate, measure = draw.choice(["sum", *AGGREGATES]), draw.choice([*MEASURES])
    groups = collections.defaultdict(list, {} if by else {(): []})
    for e in filter(FILTERS[condition], records):
        keys = [()]
        for name in by:
            keys = [(*key, value) for key in keys for value in set(DIMENSIONS[name](e)) or [None]]
        for key in keys:
            groups[key].append(e)
    truth = {}
    for key, members in groups.items():
        values = [value for e in members for value in MEASURES[measure](e)
                  if is_number(value) or (aggregate == "distinct" and value == "NA")]  # which reads text
        nothing = 0 if aggregate == "distinct" else None
        truth[key] = {"count": len(members), aggregate: AGGREGATES[aggregate](values) if values else nothing}
    query = {"base": f"//e{condition}", "by": by, "count": True, aggregate: measure, "limit": SHOWN,
             "sort": draw.choice(["count", aggregate])}
    return query, truth


def holds(cell, truth):
    slack = 1e-9 * abs(truth)
    low, high = cell["low"], cell["high"]
    return (low is None or low <= truth + slack) and (high is None or truth - slack <= high)


def check(answer, truth, covered, where):
    """Asserts what must always hold. Adds to `covered`, by aggregate, whether each interval held."""
    shown = {tuple(row["key"]): row["values"] for row in answer["rows"]}
    assert shown.keys() <= truth.keys(), where
    if not answer.get("unseen"):
        assert answer["groups"] == len(truth), where
    for key, cells in shown.items():
        for name, cell in cells.items():
            aggregate = name.split("(")[0]
            value = truth[key][aggregate]
            assert cell["exact"] or not answer["exact"], where
            if cell["exact"]:
                assert cell["estimate"] == (value if value is None else pytest.approx(value, rel=1e-12)), (where, key)
            elif value is not None:
                assert aggregate not in ("count", "sum") or cell["low"] is None or cell["low"] != cell["high"] or \
                    cell["estimate"] is None, (where, key, cell)
                covered[aggregate].append(holds(cell, value))


def test_exact_is_right_and_the_rows_shown_are_covered(here):
    covered = collections.defaultdict(list)
    exact_answers = 0
    for seed in range(COLLECTIONS):
        draw = random.Random(seed)
        records = draw_records(draw)
        cut = draw.randrange(1, len(records))
        files = [write(here / f"{i}.xml", as_xml(part)) for i, part in enumerate([records[:cut], records[cut:]])]
        queries = {f"q{i}": draw_query(draw, records) for i in range(QUERIES)}
        write(here / "q.yaml", json.dumps([{"name": name, **query} for name, (query, _) in queries.items()]))
        answers = ask("query", *files, "--queries", "q.yaml", "--size", draw.choice(["8K", "30K", "100K"]),
                      "--seed", seed, "--nodes", 0, "--record", "e")
        for name, (query, truth) in queries.items():
            check(answers[name], truth, covered, (seed, query))
            exact_answers += answers[name]["exact"]
    assert 0.05 < exact_answers / (COLLECTIONS * QUERIES) < 0.5
    rates = {aggregate: statistics.fmean(held) for aggregate, held in covered.items()}
    assert rates.keys() == {"count", *AGGREGATES} and min(rates.values()) >= 0.95, rates
