"""Windows against brute force, and the planner."""
import collections
import json
import random
import re
import shlex
import subprocess
from datetime import datetime

import pytest
from program import CORPUS, ROOT, ask, command, needs_corpus, run, write

DRAW = random.Random(1)
EVENTS = [(1_700_000_000 + i // 3, f"k{int(DRAW.paretovariate(1))}", DRAW.randrange(3000)) for i in range(30000)]
LAST = EVENTS[-1][0]
RICH = ["--base", "//e[@salary > 1500]", "--key", "@k", "--time", "@t"]


def as_xml(events):
    return "<log>\n" + "".join(f'<e t="{t}" k="{k}" salary="{salary}"/>\n' for t, k, salary in events) + "</log>"


def counts(start, end, least_salary=1501):
    return collections.Counter(k for t, k, salary in EVENTS if start <= t < end and salary >= least_salary)


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def holds(row, truth):
    value = next(iter(row["values"].values()))
    return value["low"] <= truth <= value["high"]


@pytest.fixture(scope="module")
def log(module_folder):
    return write(module_folder / "log.xml", as_xml(EVENTS))


@pytest.mark.parametrize("counters", ["panes", "histograms"])
@pytest.mark.parametrize("ratio", [1, 0.2])
def test_every_kind_of_question(log, counters, ratio):
    query = ["stream", log, *RICH, "--window", "1h", "--counters", counters, "--ratio", ratio]
    rich, everyone = counts(LAST - 3599, LAST + 1), counts(LAST - 3599, LAST + 1, 0)
    top = ask(*query, "--top", 2)["rows"]
    assert [row["key"] for row in top] == [["k1"], ["k2"]] and all(holds(row, rich[row["key"][0]]) for row in top)
    assert seconds(top[0]["to"]) == LAST
    assert top[0]["values"]["count"]["estimate"] == pytest.approx(rich["k1"], rel=0.15)
    assert (top[0]["values"]["count"]["sampling_error"] > 0) == (ratio < 1)
    for asked, truth in [(["--self-join"], sum(n * n for n in rich.values())),
                         (["--join-base", "//e", "--join-key", "@k"], sum(n * everyone[k] for k, n in rich.items())),
                         (["--join-base", "//e", "--join-key", "@k", "--join-source", log],
                          sum(n * everyone[k] for k, n in rich.items())),
                         (["--point", "k2", "--since", LAST - 2000, "--until", LAST - 500],
                          counts(LAST - 2000, LAST - 500)["k2"])]:
        row = ask(*query, *asked)["rows"][0]
        assert holds(row, truth) and next(iter(row["values"].values()))["estimate"] == pytest.approx(truth, rel=0.35)
    series = ask(*query, "--slide", "25m", "--point", "k1", "absent")["rows"]
    assert len(series) == 2 * 7
    assert all(holds(row, counts(seconds(row["from"]), seconds(row["to"]))[row["key"][0]]) for row in series)


def test_merged_panes_equal_one_pass_in_any_order(tmp_path):
    shuffled = DRAW.sample(EVENTS, len(EVENTS))
    parts = [write(tmp_path / f"{i}.xml", as_xml(shuffled[i::5])) for i in range(5)]
    query = [*RICH, "--window", "1h", "--slide", "30m"]
    assert ask("stream", *parts, *query, "--self-join", ranks=3) == \
        ask("stream", write(tmp_path / "all.xml", as_xml(EVENTS)), *query, "--self-join")
    sampled = ["stream", *parts, *query, "--top", 5, "--ratio", 0.3]
    assert ask(*sampled, ranks=4) == ask(*sampled, "--threads", 1)
    assert "too late" in run(*sampled, "--counters", "histograms", status=3).stderr
    reordered = ask("stream", *parts, *query, "--point", "k1", "--counters", "histograms", "--lateness", "3h", ranks=2)
    assert all(holds(row, counts(seconds(row["from"]), seconds(row["to"]))["k1"]) for row in reordered["rows"])


@pytest.mark.parametrize("counters", ["panes", "histograms"])
def test_on_a_pipe_each_window_appears_as_it_closes(counters):
    query = ["stream", "-", *RICH, "--window", "10", "--slide", "10", "--point", "a", "-q", "--counters", counters]
    with subprocess.Popen(command(*query, "--format", "csv"), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as job:
        job.stdin.write(as_xml([(1, "a", 2000), (2, "a", 2000), (11, "a", 2000)])[:-len("</log>")])
        job.stdin.flush()
        assert job.stdout.readline().startswith("from,to") and ",a,2," in job.stdout.readline()
        assert ",a,1," in job.communicate("</log>")[0]
    late = as_xml([(1, "a", 2000), (11, "a", 2000), (9, "a", 2000), (25, "a", 2000)]).encode()
    refusal = run(*query, stdin=late, status=3).stderr
    assert "standard input:4: a record of 1970-01-01T00:00:09Z comes too late" in refusal
    assert [row["values"]["count"]["estimate"] for row in ask(*query, "--lateness", 5, stdin=late)["rows"]] == [2, 1, 1]


def test_a_bad_time_is_quoted_whatever_is_sampled(tmp_path):
    file = write(tmp_path / "a.xml", as_xml([*EVENTS[:500], ("03/04/2024", "a", 2000)]))
    message = run("stream", file, *RICH, "--window", "1h", "--top", 1, "--ratio", 1e-6, status=3).stderr
    assert 'a.xml:502: cannot read the time "03/04/2024"' in message


def test_given_only_an_error_the_ratio_is_chosen_to_meet_it(log):
    answer = ask("stream", log, "--base", "//e", *RICH[2:], "--window", "1d", "--point", "k1", "--error", 0.1)
    count = answer["rows"][0]["values"]["count"]
    assert answer["ratio"] < 0.5 and max(count["high"] - count["estimate"], count["estimate"] - count["low"]) < 3000
    assert "too wide" in run("stream", log, *RICH, "--window", "1m", "--self-join", "--ratio", 0.05).stdout


@needs_corpus
def test_an_event_log_whose_records_are_within_records():
    name, time = "string[@key='concept:name']/@value", "date[@key='time:timestamp']/@value"
    query = ["stream", CORPUS / "xes.xml.gz", "--base", "//event", "--key", name, "--window", "300d", "--top", 1]
    fast = ask(*query, "--time", time, "--ratio", 0.05)
    assert fast["rows"][0]["key"] in (["W_Completeren aanvraag"], ["W_Nabellen offertes"])
    assert holds(ask(*query, "--time", time)["rows"][0], 54850)
    assert fast["rows"] == ask(*query, "--time", f"string({time})", "--ratio", 0.05)["rows"]


def test_a_plan_meets_its_constraints_or_names_the_one_that_fails(tmp_path):
    planned = ask("plan", ROOT / "configs/plan-join.yaml")
    assert planned["plan"]["seconds"] <= 20 and planned["plan"]["error"] <= 0.01 and "--cpu-freq=" in planned["sbatch"]
    assert planned["plan"]["modelled_joules"] < planned["full_speed"]["modelled_joules"]
    text = (ROOT / "configs/plan-join.yaml").read_text().replace("machine: ", f"machine: {ROOT}/configs/")
    for old, new, cause in [("deadline: 20s", "deadline: 1s", "deadline"), ("server", "laptop", "cores"),
                            ("slide: 1m", "slide: 1s", "slide"), ("error: 0.01", "error: 0.00002", "error")]:
        message = run("plan", write(tmp_path / "p.yaml", text.replace(old, new)), status=2).stderr
        assert f"The constraint is the {cause}" in message


def test_a_calibrated_plan_runs_and_meets_its_error(log, tmp_path):
    problem = {"window": "10000s", "deadline": "10s", "error": 0.1,
               "machine": str(ROOT / "configs/machine-laptop.yaml"),
               "sources": {"log": {"records_per_second": 3}},
               "operators": [{"name": "scan", "kind": "scan", "nanoseconds": 1e9},
                             {"name": "sketch", "kind": "sketch", "after": "scan", "nanoseconds": 1e9}],
               "stream": {"source": str(log), "base": "//e", "key": "@k", "time": "@t", "point": "k1"}}
    planned = ask("plan", write(tmp_path / "p.yaml", json.dumps(problem)), "--calibrate")
    assert planned["plan"]["ratios"]["log"] < 1
    count = ask(*shlex.split(planned["command"])[1:])["rows"][0]["values"]["count"]
    assert abs(count["estimate"] - counts(0, LAST + 1, 0)["k1"]) <= 0.1 * len(EVENTS)


def test_the_top_of_many_equal_keys_is_covered(tmp_path):
    log = write(tmp_path / "a.xml", as_xml((LAST, f"k{i % 400}", 0) for i in range(400_000)))
    query = ["stream", log, "--base", "//e", "--key", "@k", "--time", "@t", "--window", "1d", "--top", 5,
             "--ratio", 0.2, "--width", 500_000]
    assert sum(holds(row, 1000) for seed in range(20) for row in ask(*query, "--seed", seed)["rows"]) >= 98


def test_a_report_cuts_a_long_series_without_totalling_it(log, tmp_path):
    queries = write(tmp_path / "q.yaml", '- {base: //e, key: "@k", time: "@t", window: 1m, slide: 10s, point: k1}')
    run("report", log, "--queries", queries, "-o", tmp_path / "a.html")
    last_row = (tmp_path / "a.html").read_text().split("</table>")[0].split("<tr>")[-1]
    assert re.sub("<.*?>", "", last_row) == "(500 more)"


@pytest.mark.parametrize("ratio", [1e-6, 1])
@pytest.mark.parametrize("base, key", [("//e[@v > 1]", "@k"), ("//e[w > 1]", "@k"), ("//e[n > 1]", "@k"),
                                       ("//e[@v * 2 > 1]", "@k"), ("//e", "floor(@v)"), ("//*[@v > 1]", "@k")])
def test_text_for_a_number_is_refused_whatever_is_sampled(tmp_path, base, key, ratio):
    rows = "".join(f'<e t="{i}" k="a" v="{v}"><w>{v}</w><n><i>{v}</i></n></e>'
                   for i, v in enumerate([2] * 500 + ["1,5"] + [2] * 500))
    query = ["stream", write(tmp_path / "a.xml", f"<r>{rows}</r>"), "--base", base, "--key", key, "--time", "@t",
             "--window", "1d", "--point", "a", "--ratio", ratio]
    assert "Add --decimal-comma if it means 1.5" in run(*query, status=2).stderr
    for way_out, count in [("--decimal-comma", 1001), ("--skip-non-numeric", 1000)]:
        assert holds(ask(*query, way_out)["rows"][0], count if key == "@k" else 0)


@pytest.mark.parametrize("key", ["k", "tag[@k='a']/@v", "tokenize(@words)"])
def test_two_keys_in_a_join_are_refused_whatever_is_sampled(tmp_path, key):
    good = '<e t="1" words="x"><k>x</k><tag k="a" v="x"/><tag k="b" v="y"/></e>' * 500
    bad = '<e t="1" words="x y"><k>x</k><k>y</k><tag k="a" v="x"/><tag k="a" v="y"/></e>'
    query = ["--base", "//e", "--key", key, "--time", "@t", "--window", "1d", "--self-join", "--ratio", 1e-6]
    run("stream", write(tmp_path / "a.xml", f"<r>{good}</r>"), *query)
    assert "gives 2 keys" in run("stream", write(tmp_path / "a.xml", f"<r>{good}{bad}</r>"), *query, status=2).stderr


def test_a_small_sample_reads_the_keys_that_a_large_one_would(here):
    """The second spelling of the key could fail, so it is read with the records, and not afterwards."""
    rows = "".join(f'<e t="{10**6 + i}"><s n="a">x</s><s n="k"> k&amp;{i % 3} </s ><e t="{10**6 + i}"/></e >'
                   for i in range(20000))
    write(here / "a.xml", f"<r>{rows}</r>")
    stream = ["stream", "a.xml", "--base", "e", "--time", "@t", "--window", "1d", "--top", 3, "--ratio", 0.1, "--key"]
    late, early = (ask(*stream, key)["rows"] for key in ["s[@n='k']", "string(s[@n='k'])"])
    assert late == early and sorted(row["key"][0] for row in late) == ["k&0", "k&1", "k&2"]
