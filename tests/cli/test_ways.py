"""Which way `query` answers, the order of its rows, and the files that it writes."""
import csv
import io
import json
import statistics

import pytest
from program import ask, estimates, run, write
from readers import read_parquet

ROWS = 1000000
COUNT = ["--base", "e", "--where", "@v mod 7 = 3"]


@pytest.fixture(scope="module")
def log(module_folder):
    """More than the default sample holds."""
    rows = "".join(f'<e id="{i}" k="k{i % 5}" v="{i * i % 1000}" note="{"x" * 9}"/>\n' for i in range(ROWS))
    return write(module_folder / "log.xml", f"<log>\n{rows}</log>")


@pytest.mark.parametrize("ranks", [0, 3])
def test_xml_is_answered_exactly(log, ranks):
    answer = ask("query", log, *COUNT, "--stddev", "@v", "--count", ranks=ranks)
    values = [value for value in (i * i % 1000 for i in range(ROWS)) if value % 7 == 3]
    assert answer["exact"] and estimates(answer) == {(): [pytest.approx(statistics.stdev(values), 1e-14), len(values)]}


@pytest.mark.parametrize("option", [["--approximate"], ["--seed", 1], ["--size", "1M"], ["--from", "records"],
                                    ["--error", 0.5], ["--record", "e"], ["--save", "a.srk"], ["--checkpoint", "c"]])
def test_an_option_of_the_sample_asks_for_a_sketch(here, log, option):
    assert not ask("query", log, *COUNT, *option)["exact"]


def test_a_pipe_gets_a_sketch_and_says_so(log):
    answer = ask("query", "-", *COUNT, stdin=log.read_bytes())
    assert not answer["exact"] and "because a pipe" in answer["notes"][0]
    assert ask("query", "-", *COUNT, "--exact", stdin=log.read_bytes())["exact"]


def test_an_error_that_needs_a_large_sketch_is_met_by_reading_exactly(here, log):
    sharp = [*COUNT, "--error", 0.00001]
    run("sketch", log, "-o", "a.srk")
    target = ask("query", "a.srk", *sharp)["error_target"]
    assert target["exact_is_cheaper"] and not target["met"] and target["size_needed"] is None
    assert "--exact is cheaper" in " ".join(run("query", "a.srk", *sharp).stdout.split())
    for ranks in (0, 2):
        done = run("query", log, *sharp, "--format", "json", ranks=ranks)
        assert json.loads(done.stdout)["exact"] and "Reading exactly" in done.stderr


@pytest.mark.parametrize("ranks", [0, 2])
def test_what_one_pass_cannot_answer_comes_from_a_sketch_unless_exact_is_asked(here, ranks):
    write(here / "a.xml", '<r><a k="1"/><include href="b.xml"/></r>')
    write(here / "b.xml", '<s><b k="1"/><b k="2"/></s>')
    write(here / "t.yaml", "{shards: a.xml, children: [{shards: b.xml}]}")
    join = ["query", "--topology", "t.yaml", "--base", "//a[@k = //b/@k]"]
    done = run(*join, "--format", "json", ranks=ranks)
    assert estimates(json.loads(done.stdout)) == {(): [1]} and "because one pass cannot" in done.stderr
    assert "one pass cannot" in run(*join, "--exact", status=4, ranks=ranks).stderr


def test_lines_and_offsets_need_the_xml(here, log):
    places = ["--base", "e[@id mod 100000 = 7]", "--by", "$line", "--max", "$offset"]
    text = log.read_text()
    expected = {str(i + 2): [text.index(f'<e id="{i}"')] for i in range(7, ROWS, 100000)}
    for threads in (1, 3):
        assert estimates(ask("query", log, *places, "--threads", threads)) == expected
    assert "does not know $line" in run("query", log, *places, "--size", "1M", status=4).stderr


@pytest.mark.parametrize("order, keys", [
    (["--sort", "low"], "dbac"), (["--sort", "low", "--ascending"], "abdc"), (["--sort", "min( @v )"], "dbac"),
    (["--ascending"], "bcda"), (["--sort", "kind"], "abcd"), (["--ascending", "--limit", 2], "bc")])
def test_rows_sort_by_any_column(here, order, keys):
    write(here / "a.xml", '<r><e k="a" v="1"/><e k="a"/><e k="b" v="2"/><e k="c"/><e k="d" v="3"/></r>')
    answer = ask("query", "a.xml", "--base", "e", "--by", "@k as kind", "--count", "--min", "@v as low", *order)
    assert answer["by"] == ["kind"] and list(answer["rows"][0]["values"]) == ["count", "low"]
    assert "".join(row["key"][0] for row in answer["rows"]) == keys


def test_every_format_lists_all_of_many_groups(here, log):
    query = ["query", log, "--base", "e[@id < 10000]", "--by", "concat(@id, if(@id = 9999, 'é', '')) as id",
             "--count", "--sum", "@v as v"]
    expected = {f"{i}{'é' if i == 9999 else ''}": i * i % 1000 for i in range(10000)}
    for name in ["a.csv", "a.json", "a.jsonl"]:
        run(*query, "-o", name)
    assert (here / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfid,count,")
    assert {row["id"]: int(row["v"]) for row in csv.DictReader(open("a.csv", encoding="utf-8-sig"))} == expected
    assert {key: values[1] for key, values in estimates(json.load(open("a.json"))).items()} == expected
    assert {row["id"]: row["v"] for row in map(json.loads, open("a.jsonl"))} == expected
    assert "(9,975 more)" in run(*query).stdout and " 9,975 " in run(*query).stdout
    run(*query, "-o", "a.parquet")
    table = read_parquet("a.parquet")
    assert {row["id"]: row["v"] for row in table.rows} == expected
    assert (table.types["count"], table.types["v_share_low"]) == ("integer", "real")


def test_verbatim_csv_has_no_guard_and_no_mark(here):
    write(here / "a.xml", '<r><e k="=é"/></r>')
    query = ["query", "a.xml", "--base", "e", "--by", "@k", "--format", "csv"]
    assert [row[0] for row in csv.reader(io.StringIO(run(*query).stdout))] == ["\ufeff./@k", "'=é"]
    assert [row[0] for row in csv.reader(io.StringIO(run(*query, "--verbatim").stdout))] == ["@k", "=é"]


def test_a_failed_query_leaves_no_file_and_no_input_is_replaced(here):
    write(here / "a.xml", '<r><e v="x"/></r>')
    run("query", "a.xml", "--base", "e", "--sum", "@v", "-o", "a.csv", status=2)
    run("query", "a.xml", "--base", "e", "--format", "csv", "-o", "a.xml", status=2)
    assert [path.name for path in here.iterdir()] == ["a.xml"] and "<r>" in (here / "a.xml").read_text()


def test_a_query_file_takes_the_same_keys(here, log):
    write(here / "q.yaml", """
        - {name: a, base: e, where: ["@v > 10", "@id < 100"], by: "@k as k", stddev: "@v as s", count: true,
           having: count > 19, sort: s, ascending: true}
        - {name: b, base: e, where: "@v mod 7 = 3", approximate: true}""")
    answers = ask("query", log, "--queries", "q.yaml")
    assert answers["a"] == ask("query", log, "--base", "e", "--where", "@v > 10", "--where", "@id < 100", "--by",
                               "@k as k", "--stddev", "@v as s", "--count", "--having", "count > 19", "--sort", "s",
                               "--ascending")
    assert answers["a"]["exact"] and 0 < answers["a"]["groups"] < 5 and not answers["b"]["exact"]
