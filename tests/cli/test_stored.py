"""Sketches that a release stored open whole, and answer rightly. tests/fixtures/make.py made them and their truths."""
import datetime
import email.utils
import json
import re

import pytest
from program import ROOT, SALES, ask, estimates, run, stored_bytes, write

FORMAT_1 = ROOT / "tests/fixtures/format-1"
NAMES = ["sampled", "whole", "drop", "dtd", "leaf"]


def comparable(value):
    if not isinstance(value, str):
        return value
    return datetime.datetime.fromisoformat(value) if value[0].isdigit() else email.utils.parsedate_to_datetime(value)


def test_the_oldest_fixture_opens_and_answers():
    fixture = FORMAT_1 / "orders.srk"
    expected = json.loads((FORMAT_1 / "orders.json").read_text())
    assert ask("describe", fixture)["elements"] == expected["elements"]
    for country, values in estimates(ask("query", fixture, *SALES)).items():
        assert values == pytest.approx(expected["sales"][country])
    assert ask("stats", fixture, "-k", 4, "-p", 2)["sampled"] == 100 and ask("validate", fixture)["valid"]


@pytest.mark.parametrize("name", NAMES)
def test_answers_hold_and_a_rewritten_sketch_gives_the_same(tmp_path, name):
    run("sketch", FORMAT_1 / f"{name}.srk", "-o", tmp_path / "new.srk")
    for question in json.loads((FORMAT_1 / f"{name}.json").read_text()):
        options = [*question["options"], "--confidence", 0.999999]
        answer = ask("query", FORMAT_1 / f"{name}.srk", *options)
        assert answer == ask("query", tmp_path / "new.srk", *options)
        assert answer["exact"] or name != "whole", options
        cells = {"".join(filter(None, row["key"])): [*row["values"].values()][0] for row in answer["rows"]}
        assert cells.keys() == question["truth"].keys(), options
        for key, truth in question["truth"].items():
            low, high = cells[key]["low"], cells[key]["high"]
            assert not cells[key]["exact"] or cells[key]["estimate"] == truth, options
            assert low is None or comparable(low) <= comparable(truth), options
            assert high is None or comparable(truth) <= comparable(high), options


@pytest.mark.parametrize("name, secrets", [("drop", r"SECRET|(?<!\d)98765"), ("dtd", 'SECRET-default|card="SECRET')])
def test_dropped_text_that_was_stored_is_gone(here, name, secrets):
    old = FORMAT_1 / f"{name}.srk"
    assert re.search(secrets, stored_bytes(old).decode("latin-1"))
    run("sketch", old, "-o", "new.srk")
    run("report", old, "-o", "a.html")
    shown = run("describe", old, "--all").stdout + run("sample", old).stdout + (here / "a.html").read_text()
    shown += stored_bytes(here / "new.srk").decode("latin-1")
    assert not re.search(secrets, shown)


def test_an_old_sketch_takes_new_xml(here):
    write(here / "new.xml", '<shop><sale card="SECRET" price="1"><pin>987650</pin></sale></shop>')
    run("sketch", FORMAT_1 / "drop.srk", "new.xml", "-o", "both.srk")
    assert estimates(ask("query", "both.srk", "--base", "//sale")) == {(): [1501]}
    assert b"SECRET" not in stored_bytes(here / "both.srk")
