"""Dates, numbers and text mean what people mean by them, and following a message's advice gives the right answer."""
import re
import shlex

import pytest
from program import ask, estimates, run, write

WAYS = pytest.mark.parametrize("way", [["--approximate"], ["--exact"]])


def column(*values):
    return "<r>" + "".join(f'<a v="{value}"/>' for value in values) + "</r>"


@pytest.mark.parametrize("value, meanings", [
    ("12,000", {12, 12000}), ("37,77", {37.77}), ("0,125", {0.125}), ("1,234,567", {1234567}), ("1,234.5", {1234.5}),
    ("1.234,5", {1234.5}), ("1.234.567", {1234567}), ("1 234", {1234}), ("1\u202f234,5", {1234.5}), ("1'234", {1234})])
def test_each_advice_for_a_number_gives_the_meaning_that_it_names(value, meanings):
    query = {"stdin": column(value).encode()}
    refusal = run("query", "-", "--base", "//a", "--sum", "@v", status=2, **query).stderr
    ways = re.findall(r"(?:Add|, or) (--.*?) if it means ([\d.]*\d)", refusal)
    assert {float(meaning) for _, meaning in ways} == meanings
    for options, meaning in ways:
        answer = ask("query", "-", "--base", "//a", "--sum", "@v", *shlex.split(options), **query)
        assert estimates(answer) == {(): [float(meaning)]}


@pytest.mark.parametrize("value, meanings", [
    ("11/30/2019", {"2019-11-30"}), ("05/01/20", {"2020-05-01", "2020-01-05"}), ("30.11.19", {"2019-11-30"}),
    ("2019/11/30", {"2019-11-30"}), ("Nov 30, 2019", {"2019-11-30"}), ("1/31/2020 3:04 PM", {"2020-01-31T15:04:00"}),
    ("2020:07:07 08:00:00", {"2020-07-07T08:00:00"}), ("20200707080000 +0200", {"2020-07-07T08:00:00+02:00"})])
def test_each_advice_for_a_date_gives_the_meaning_that_it_names(value, meanings):
    xml = column(value).encode()
    refusal = run("query", "-", "--base", '//a[@v = "2020-07-07"]', status=2, stdin=xml).stderr
    ways = re.findall(r'("%[^"]*") if it means ([^,\s]+)', refusal)
    assert {meaning for _, meaning in ways} == meanings
    for form, meaning in ways:
        answer = ask("query", "-", "--base", "//a", "--by", f"parse-date(@v, {form})", stdin=xml)
        assert estimates(answer) == {meaning: [1]}


@pytest.mark.parametrize("xml, options, note", [
    (column("unknown", "1,200", 5), "--base //a --sum @v --skip-non-numeric", "--thousands , if it means 1200"),
    (column(20050101, 20190101), """--base '//a[@v >= "2010"]'""", "substring(@v, 1, 4)"),
    (column(*(f"{i % 900},{i % 97}" for i in range(9000)), "2.500"),
     "--base //a --min @v --decimal-comma --size 2K", "--thousands ."),
], ids=["skipped", "compact dates", "unsampled point"])
def test_an_answer_says_what_may_have_been_meant_otherwise(xml, options, note):
    assert note in run("query", "-", *shlex.split(options), stdin=xml.encode()).stdout


@WAYS
def test_skipped_values_are_counted_in_the_answer(way):
    query = ["query", "-", "--base", "//a[@v > 1]", "--skip-non-numeric", *way]
    assert 'skipped 2 values of @v, such as "few"' in run(*query, stdin=column(2, "few", "many").encode()).stdout


EXCLUDED_TEXT = {
    "health": (lambda i: f'<m type="steps" value="{i % 10}"/>' if i % 50 else '<m type="sleep" value="deep"/>',
               '//m[@type="steps"]', "@value", 90000),
    "spreadsheet": (lambda i: f"<Row><Cell><Data>k{i % 3}</Data></Cell><Cell><Data>{i % 10}</Data></Cell></Row>",
                    "//Row", "Cell[2]/Data", 90000),
    "marc": (lambda i: f'<rec><df tag="245"><sf>T{i}</sf></df><df tag="300"><sf>{i % 10}</sf></df></rec>',
             "//rec", 'df[@tag="300"]/sf', 90000),
    "plist": (lambda i: f"<dict><key>Name</key><string>n{i}</string><key>Size</key><string>{i % 10}</string></dict>",
              "//dict", 'key[.="Size"]/following-sibling::*[1]', 90000),
}


@pytest.mark.parametrize("kind", EXCLUDED_TEXT)
def test_text_that_a_query_excludes_does_not_stop_it(here, kind):
    record, base, measure, truth = EXCLUDED_TEXT[kind]
    query = ["query", write(here / "a.xml", f'<r>{"".join(map(record, range(20000)))}</r>'), "--base", base,
             "--sum", measure]
    assert estimates(ask(*query, "--exact")) == {(): [truth]}
    [cell] = ask(*query, "--size", "200K", "--confidence", 0.9999)["rows"][0]["values"].values()
    assert 0.7 * truth < cell["low"] < truth < cell["high"] < 1.4 * truth


def shares(*query, xml):
    rows = ask("query", "-", *query, stdin=xml.encode())["rows"]
    return {row["key"][0]: [cell.get("share", {}).get("estimate") for cell in row["values"].values()] for row in rows}


def test_a_share_is_of_the_base_nodes_and_names_its_aggregate():
    papers = '<r><p n="3"><k>a</k><k>b</k></p><p n="1"><k>a</k></p></r>'
    query = ["--base", "//p", "--by", "k", "--count", "--sum", "@n"]
    assert shares(*query, xml=papers) == {"a": [1, 1], "b": [0.5, 0.75]}
    assert "share of count" in run("query", "-", *query, stdin=papers.encode()).stdout


def test_a_sum_with_negative_values_says_that_it_has_no_shares():
    xml = '<r><a g="x" v="5"/><a g="y" v="-1"/></r>'
    query = ["--base", "//a", "--by", "@g", "--sum", "@v", "--count"]
    assert shares(*query, xml=xml) == {"x": [None, 0.5], "y": [None, 0.5]}
    table = run("query", "-", *query, stdin=xml.encode()).stdout
    assert "sum(@v) has no shares" in table and "share of sum" not in table


def test_a_forgotten_dot_gets_a_hint():
    xml = b"<r><a><y>1</y></a><a><y>2</y></a></r>"
    assert ".//y" in run("query", "-", "--base", "//a", "--by", "//y", stdin=xml).stdout
