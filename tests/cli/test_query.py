"""Queries whose checks need more than a case in cases/ can say."""
import csv
import io
import json
import os
import pty
import shlex
import subprocess

import pytest
from lxml import etree
from program import CORPUS, SALES, ask, command, estimates, needs_corpus, run, write

SHOP = """<shop><item zip="0501" price="2.50"/><item zip="501" price=" 1e1 "/>
<item price="-"><w>12 kg</w></item><item price="N/A"/></shop>"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "shop.xml", SHOP).name


def test_missing_values_order_and_limit(shop):
    assert ask("query", shop, "--base", "//item", "--sum", "@price")["rows"][0]["values"]["sum(@price)"]["missing"] == 2
    by_key = ask("query", shop, "--base", "//item", "--by", "@price", "--sort", "key", "--limit", 3)
    assert list(estimates(by_key)) == ["2.50", "1e1", "-"]


def test_a_query_file_as_people_type_it(shop, tmp_path):
    text = "\ufeff- name: good\r\n  base: //item\r\n  by: '@zip'\r\n- name: bad\r\n  base: //item\r\n  sum: w\r\n"
    answers = ask("query", shop, "--queries", write(tmp_path / "q.yaml", text), status=2)
    assert estimates(answers["good"])["501"] == [1] and "12 kg" in answers["bad"]["error"]
    misspelt = write(tmp_path / "q.yaml", text.replace("sum:", "summ:"))
    assert 'q.yaml:6: unknown key "summ"' in run("query", "absent.xml", "--queries", misspelt, status=2).stderr


def test_error_names_a_size_that_meets_it(example, tmp_path):
    run("sketch", example / "north.xml", "--size", "100K", "-o", tmp_path / "a.srk")
    wanted = [*SALES[:4], *SALES[5:], "--error", 0.12]
    target = ask("query", tmp_path / "a.srk", *wanted)["error_target"]
    assert not target["met"]
    run("sketch", example / "north.xml", "--size", target["size_needed"], "-o", tmp_path / "a.srk")
    assert ask("query", tmp_path / "a.srk", *wanted)["error_target"]["met"]
    assert ask("query", example / "north.xml", "--size", "100K", *wanted)["error_target"]["met"]


def test_text_stays_text(tmp_path):
    values = ["=1+1", "-5", "@x", "a,\"b\"", "東京", "\x1b[31m"]
    rows = "".join(f"<a><v><![CDATA[{value}]]></v></a>" for value in values)
    query = ["query", write(tmp_path / "a.xml", f"<r>{rows}</r>"), "--base", "//a", "--by", "v"]
    cells = {row[0] for row in csv.reader(io.StringIO(run(*query, "--format", "csv").stdout.lstrip("\ufeff")))}
    assert cells == {"v", "'=1+1", "-5", "'@x", 'a,"b"', "東京", "\x1b[31m"}
    table = run(*query).stdout
    assert "\x1b" not in table and "\n東京          1" in table and "\n-5            1" in table


def test_a_terminal_gets_colour_and_its_width(example):
    def on_terminal(**variables):
        reader, writer = pty.openpty()
        subprocess.run(command("query", example / "south.xml", *SALES, "-q"), stdout=writer, check=True,
                       env={"TERM": "xterm", "COLUMNS": "50", **variables})
        return os.read(reader, 10000).decode()
    assert "\x1b[1m" in on_terminal()
    assert max(map(len, on_terminal(NO_COLOR="1").splitlines())) <= 50 and "\x1b" not in on_terminal(NO_COLOR="1")


def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(example):
    query = command("query", example / "north.xml", "--base", "//order", "--by", "@id", "--format", "csv", "-q")
    assert subprocess.run(f"{shlex.join(query)} | head -1", shell=True, capture_output=True).stderr == b""
    with open("/dev/full", "w") as full:
        assert subprocess.run(query, stdout=full, stderr=subprocess.DEVNULL).returncode == 3


def test_sample_is_xml_whose_weights_give_the_estimates(example):
    source = ["--topology", example / "cluster.yaml", "--size", "200K"]
    extract = etree.fromstring(run("sample", *source).stdout.encode())
    total = sum(float(order.get("{urn:statsreduce}weight")) * float(order[1].get("value"))
                for order in extract.xpath("/region//order"))
    as_xml = "//order[string-length(string(.)) >= 0]"  # all its text is only in the records that are kept as XML
    assert [total] == pytest.approx(estimates(ask("query", *source, "--base", as_xml, *SALES[5:]))[()])


QUESTIONS = json.loads((CORPUS / "questions.json").read_text()) if CORPUS.is_dir() else []


@needs_corpus
@pytest.mark.parametrize("question", QUESTIONS, ids=[question["file"] for question in QUESTIONS])
def test_corpus_questions_equal_libxml2(question):
    options = [CORPUS / question["file"], "--base", question["base"], "--count", "--sum", question["sum"]]
    options += [word for by in question["by"] for word in ("--by", by)]
    oracle = subprocess.run([CORPUS.parent / "tools/oracle", *options], capture_output=True, check=True)
    truth = {key: pytest.approx(values, rel=1e-12) for key, values in estimates(json.loads(oracle.stdout)).items()}
    for way in [["--exact"], ["--size", "100M"]]:
        answer = ask("query", *options, *way)
        assert answer["exact"] and estimates(answer) == truth


@needs_corpus
def test_packed_tags_and_trace_durations():
    tags = estimates(ask("query", CORPUS / "posts.xml.gz", "--base", "//row[@Tags]", "--by", "tokenize(@Tags, '[<>]')"))
    assert len(tags) == 65 and tags["discussion"] == [468]
    days = "(seconds(event[last()]/date/@value) - seconds(event[1]/date/@value)) div 86400"
    mean = estimates(ask("query", CORPUS / "xes.xml.gz", "--exact", "--base", "//trace", "--avg", days))
    assert round(mean[()][0], 2) == 8.62


@needs_corpus
@pytest.mark.parametrize("name", sorted({question["file"] for question in QUESTIONS}))
def test_describe_is_short_and_its_queries_run(name, tmp_path):
    text = run("describe", CORPUS / name, "--size", "1M", "--save", tmp_path / "a.srk").stdout
    queries = [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("  statsreduce query")]
    assert len(text.splitlines()) < 450 and 2 <= len(queries) <= 3
    assert all(ask(*query)["rows"] for query in queries)


@pytest.mark.parametrize("authors", [lambda i: 4, lambda i: 3 * (i % 4 == 0)], ids=["always", "sometimes"])
@pytest.mark.parametrize("aggregate, measure", [
    ("avg", "count({})"), ("sum", "count({})"), ("max", "count({})"), ("median", "count({}) * 2"), ("avg", "sum({})"),
    ("sum", "string-length({})"), ("distinct", "lower-case({})")])
def test_a_key_may_repeat_among_siblings(tmp_path, authors, aggregate, measure):
    docs = "".join(f'<doc><field name="id">{i}</field>' +
                   "".join(f'<field name="author">{10**6 + 4 * i + j}</field>' for j in range(authors(i))) + "</doc>"
                   for i in range(3000))
    query = ["query", write(tmp_path / "a.xml", f"<add>{docs}</add>"), "--base", "//doc",
             f"--{aggregate}", measure.format('field[@name="author"]')]
    [truth] = estimates(ask(*query, "--exact"))[()]
    [value] = ask(*query, "--size", "64K", "--confidence", 0.999999)["rows"][0]["values"].values()
    assert value["low"] <= truth <= value["high"]


@pytest.mark.parametrize("by, second",
                         [(["--by", "@channel"], "--sum"), (["--by", "@channel"], "--avg"), ([], "--sum")])
def test_error_judges_every_aggregate(example, tmp_path, by, second):
    run("sketch", example / "north.xml", "--size", "30K", "-o", tmp_path / "a.srk")
    query = ["query", tmp_path / "a.srk", "--base", "//order", *by, "--error", 0.01, "--count"]
    assert ask(*query)["error_target"]["met"]
    assert not ask(*query, second, "sales/@value")["error_target"]["met"]


def test_a_limit_does_not_hide_missing_values(tmp_path):
    file = write(tmp_path / "a.xml", '<r><a g="x" v="9"/><a g="y" v="NA"/><a g="y" v="1"/></r>')
    assert "1 missing value" in run("query", file, "--base", "//a", "--by", "@g", "--sum", "@v", "--limit", 1).stdout


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_bad_time_is_refused_whatever_is_sampled(tmp_path, seed):
    times = [f"2024-01-01T{i // 3600:02}:{i // 60 % 60:02}:{i % 60:02}Z" for i in range(9000)]
    times[777] = "soon"
    file = write(tmp_path / "a.xml", "<r>" + "".join(f'<e d="{time}"/>' for time in times) + "</r>")
    query = ["query", file, "--size", "20K", "--seed", seed, "--base", "//e", "--max", "seconds(@d)"]
    assert '"soon", which is not a time' in run(*query, status=2).stderr
    assert ask(*query, "--skip-non-numeric")["rows"]


@pytest.mark.parametrize("way", [["--approximate"], ["--exact"], ["--size", "2K"]])
def test_dates_among_numbers_can_be_skipped(tmp_path, way):
    file = write(tmp_path / "a.xml", "<r>" + '<a v="1"/><a v="2024-01-01"/><a v="3"/>' * 1000 + "</r>")
    query = ["query", file, "--base", "//a", "--min", "@v", *way]
    assert "--skip-non-numeric" in run(*query, status=2).stderr
    values = ask(*query, "--skip-non-numeric")["rows"][0]["values"]
    assert values["min(@v)"] == {"estimate": 1, "low": 1, "high": 1, "exact": True, "missing": 1000}


def test_json_escapes_what_a_terminal_would_obey(tmp_path):
    key = "\x9b31m\u202eé\x7f"
    xml = f'<r><a v="{key}" t="1"/><a v="{key}" t="99"/></r>'.encode()
    for asked in [["query", "--by", "@v"],
                  ["stream", "--key", "@v", "--time", "@t", "--window", 9, "--slide", 9, "--top", 1]]:
        text = run(*asked, "--base", "//a", "-", "--format", "json", stdin=xml).stdout
        assert not set(text) & set("\x9b\u202e\x7f") and json.loads(text)["rows"][0]["key"] == [key]


def test_every_name_of_xml_can_be_queried_and_no_other_is_suggested(tmp_path):
    for name in ["نام\u200cها", "a\u200db", "a\u203fb\u2040"]:
        file = write(tmp_path / "a.xml", "<r>" + f'<{name} a="1"/>' * 3 + "</r>")
        assert estimates(ask("query", file, "--base", f"//{name}")) == {(): [3]}
    file = write(tmp_path / "a.xml", "<r>" + '<a\u2022b a="1"/>' * 3 + "</r>")
    run("report", file, "-o", tmp_path / "a.html")
    assert all(ask(*shlex.split(query)[1:])["rows"] for query in ask("describe", file)["queries"])


def test_the_search_for_coefficients_has_a_budget_even_when_exact(tmp_path):
    file = write(tmp_path / "a.xml", "<r>" + ("<d>" + "".join(f"<n{i}/>" for i in range(400)) + "</d>") * 2 + "</r>")
    assert "cut short; none that is left out is above" in run("stats", file, "-p", 3).stdout
    assert not ask("stats", file, "-p", 1)["cut_short"]


def test_a_long_union_that_matches_nothing_names_its_first_path(tmp_path):
    xml = write(tmp_path / "a.xml", "<r><a/></r>")
    base = "|".join(f"//n{i}" for i in range(200))
    assert "//n0 matches nothing" in run("query", xml, "--base", base, status=2).stderr
