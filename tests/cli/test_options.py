"""Options that no other test passes: each must change the output as its help says."""
import gzip

import pytest
from lxml import html
from program import ask, estimates, run, write

ROWS = 20000


@pytest.fixture(scope="module")
def log(module_folder):
    rows = "".join(f'<e t="{i}" early="{i - 10**6}" k="k{i % 4}" v="{i % 97}"/>\n' for i in range(10**6, 10**6 + ROWS))
    return write(module_folder / "log.xml", f"<log>\n{rows}</log>")


def first_value(answer):
    return next(iter(answer["rows"][0]["values"].values()))


def test_a_higher_confidence_widens_the_interval(log):
    query = ["query", log, "--base", "//e[@t mod 3 = 1]", "--sum", "@v", "--size", "50K", "--confidence"]
    narrow, wide = (first_value(ask(*query, level)) for level in (0.8, 0.99))
    assert wide["low"] < narrow["low"] < narrow["high"] < wide["high"]


def test_the_node_sample_answers_when_the_records_hold_everything(log):
    query = ["query", log, "--base", "//e[@v < 50]", "--by", "@k", "--nodes", 4000, "--from"]
    records, nodes = ask(*query, "records"), ask(*query, "nodes")
    assert records["exact"] and not nodes["exact"]
    assert estimates(nodes)["k1"] == pytest.approx(estimates(records)["k1"], rel=0.2)


def test_describe_all_lists_every_path(tmp_path):
    file = write(tmp_path / "a.xml", "<r>" + "".join(f"<name{i}x/>" for i in range(100)) + "</r>")
    short, whole = run("describe", file).stdout, run("describe", file, "--all").stdout
    assert all(f"name{i}x" in whole for i in range(100)) and not all(f"name{i}x" in short for i in range(100))


def test_the_reports_title(log, tmp_path):
    run("report", log, "--title", "A <b> log", "-o", tmp_path / "a.html")
    assert html.parse(str(tmp_path / "a.html")).xpath("string(//h1)") == "A <b> log"


def test_a_joins_own_time_ratio_and_width(log):
    join = ["stream", log, "--base", "//e", "--key", "@k", "--time", "@t", "--window", "1d", "--ratio", 1,
            "--join-base", "//e", "--join-key", "@k"]
    whole, sampled = (first_value(ask(*join, "--join-ratio", ratio)) for ratio in (1, 0.1))
    assert whole["sampling_error"] == 0 < sampled["sampling_error"]
    assert all(value["low"] <= ROWS * ROWS / 4 <= value["high"] for value in (whole, sampled))
    assert first_value(ask(*join, "--width", 16))["sketch_error"] > whole["sketch_error"]
    assert first_value(ask(*join, "--join-time", "@early"))["estimate"] == 0  # all before the window


@pytest.mark.parametrize("name", ["sketch", "report", "sample"])
def test_an_output_replaces_only_its_own_kind(tmp_path, name):
    source = write(tmp_path / "source.xml", "<r><a/></r>")
    run("sketch", source, "-o", tmp_path / "a.srk")
    others = [b"<r/>", b"\n\n\n\n\n<r/>", gzip.compress(b"<r/>")]
    for content in others + [(tmp_path / "a.srk").read_bytes()] * (name != "sketch"):
        shard = write(tmp_path / "a1.xml", content)
        assert "would be overwritten" in run(name, "-o", shard, source, status=2).stderr
        assert shard.read_bytes() == content
    assert "one of the inputs" in run(name, "-o", source, source, status=2).stderr
    for _ in range(2):
        run(name, "-o", tmp_path / "out.xml", source)


def test_keep_going_covers_a_joins_own_source(log, tmp_path):
    write(tmp_path / "d/good.xml", log.read_bytes())
    write(tmp_path / "d/bad.xml", "<log><e></log>")
    answer = ask("stream", log, "--base", "//e", "--key", "@k", "--time", "@t", "--window", "1d", "--join-base", "//e",
                 "--join-key", "@k", "--join-source", tmp_path / "d", "--keep-going")
    assert len(answer["left_out"]) == 1 and "bad.xml" in answer["left_out"][0]


def test_exact_says_what_it_cannot_use(log):
    query = ["query", log, "--base", "//e", "--exact"]
    assert "--from nodes" in run(*query, "--from", "nodes", status=2).stderr
    assert "--drop has no effect" in run(*query, "--drop", "@k").stderr


def test_a_command_offers_only_options_that_it_can_use(log, tmp_path):
    assert "only once" in run("sketch", log, "-o", tmp_path / "a", "--save", tmp_path / "b", status=2).stderr
    offered = run("compare", "--help").stdout
    assert not [name for name in ["--files-from", "--topology", "--local", "--save"] if name in offered]


@pytest.mark.parametrize("keys, part", [
    ("top: 2.7", "q.yaml:1: top takes a whole number"), ("top: 1, width: 0", "q.yaml:1: width takes a whole number"),
    ("top: 1, source: a.xml", 'unknown key "source"')])
def test_a_window_query_in_a_file_is_checked_like_options(log, tmp_path, keys, part):
    queries = write(tmp_path / "q.yaml", f'- {{base: //e, key: "@k", time: "@t", window: 1h, {keys}}}')
    assert part in run("report", log, "--queries", queries, "-o", tmp_path / "a.html", status=2).stderr


def test_the_reports_command_asks_the_same(log, tmp_path):
    queries = write(tmp_path / "q.yaml", """
        - {base: //e, quantile: [0.9, "@v"], error: 0.05}
        - {base: //e, quantile: [[0.1, "@v"], [0.9, "@t"]]}""")
    run("report", log, "--queries", queries, "-o", tmp_path / "a.html")
    first, second = html.parse(str(tmp_path / "a.html")).xpath("//pre/text()")
    assert first.endswith("--quantile 0.9 @v --error 0.05") and second.endswith("--quantile 0.1 @v --quantile 0.9 @t")


def test_a_query_file_can_turn_a_flag_off(here):
    write(here / "a.xml", "<r><a>1,5</a></r>")
    write(here / "q.yaml", "- {name: a, base: //a, sum: ., decimal-comma: false}")
    assert "1,5" in run("query", "a.xml", "--queries", "q.yaml", "--decimal-comma", status=2).stderr


def test_a_sketch_on_a_pipe_is_named(here, log):
    run("sketch", log, "-o", "a.srk")
    assert "a stored sketch" in run("describe", "-", stdin=(here / "a.srk").read_bytes(), status=3).stderr
