"""Real ranks under mpirun: one answer, and a prompt end with one message when something fails."""
import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from program import ROOT, SALES, ask, command, estimates, run, write


def messages(stderr):
    return [line for line in stderr.splitlines() if line.startswith("statsreduce:")]


def test_one_answer_on_any_ranks_and_threads(example):
    job = ["query", "--topology", example / "cluster.yaml", "--queries", example / "queries.yaml", "--size", "300K"]
    alone = ask(*job, "--threads", 1)
    assert not alone["sales_by_country"]["exact"]
    for ranks, threads in [(1, 4), (3, 1), (7, 4), (16, 1)]:
        assert ask(*job, "--threads", threads, ranks=ranks) == alone


@pytest.mark.parametrize("way", [["--approximate"], []])
def test_composed_shards_equal_xinclude_and_the_generators_answers(example, tmp_path, way):
    composed = subprocess.run(["xmllint", "--xinclude", "--nofixup-base-uris", "--dropdtd", example / "world.xml"],
                              capture_output=True, check=True).stdout
    query = ["--base", "/region/region//order", "--by", "../../@name", "--by", "count(ancestor::*)", *SALES[4:], *way]
    merged = ask("query", "--topology", example / "cluster.yaml", *query, ranks=3)
    assert merged["exact"] and estimates(merged) == estimates(ask("query", write(tmp_path / "a.xml", composed), *query))
    answers = ask("query", "--topology", example / "cluster.yaml", "--queries", example / "queries.yaml", *way, ranks=7)
    for name, truth in json.loads((example / "answers.json").read_text()).items():
        assert estimates(answers[name]) == {key: pytest.approx(values) for key, values in estimates(truth).items()}


def test_rename_maps_a_site_to_the_common_vocabulary(tmp_path):
    write(tmp_path / "a.xml", '<r><country name="UK"/><include href="b.xml"/></r>')
    write(tmp_path / "b.xml", '<r><pays nom="FR"></pays></r>')
    topology = write(tmp_path / "t.yaml",
                     "shards: a.xml\nchildren:\n- {shards: b.xml, rename: {pays: country, nom: name}}")
    answer = ask("query", "--topology", topology, "--base", "//country", "--by", "@name", "--by", "$site", ranks=2)
    assert estimates(answer) == {("UK", "0"): [1], ("FR", "1"): [1]}


@pytest.mark.parametrize("text, part", [
    ("shards: [bad.xml]\nchildren:\n  - shards: [absent.xml]", "t.yaml:3: the shard"),
    ("shards: [bad.xml]\nchildren:\n  - shards: [./bad.xml]", "named twice"),
    ("\ufeffshards: bad.xml\r\nchildern: []\r\n", 't.yaml:2: unknown key "childern"'),
    ("shards: bad.xml\nhost: nowhere", "no rank runs there")])
def test_a_wrong_topology_is_refused_before_any_scan(tmp_path, text, part):
    write(tmp_path / "bad.xml", "<unclosed>")
    said = messages(run("describe", "--topology", write(tmp_path / "t.yaml", text), status=2, ranks=3).stderr)
    assert len(said) == 1 and part in said[0]


def test_dry_run_reads_nothing_and_rank_names_are_filled_in(tmp_path):
    for rank in range(3):
        write(tmp_path / f"{rank}.xml", f"<r><a n='{rank}'/></r>")
    assert len(ask("query", "--local", tmp_path / "{rank}.xml", "--base", "//a", "--by", "@n", ranks=3)["rows"]) == 3
    write(tmp_path / "1.xml", "<bad")
    plan = run("sketch", "--local", tmp_path / "{rank}.xml", "--dry-run", ranks=3).stdout
    assert "1.xml (4 bytes)" in plan and "rank 2" in plan


def test_a_bad_shard_ends_the_job_or_is_left_out(example, tmp_path):
    bad = write(tmp_path / "bad.xml", (example / "south.xml").read_bytes()[:-50])
    output = write(tmp_path / "out.srk", "earlier")
    sources = [example / "north.xml", example / "east.xml", bad]
    said = messages(run("sketch", *sources, "-o", output, status=3, ranks=3).stderr)
    assert len(said) == 1 and "rank 2 on " in said[0] and "bad.xml:" in said[0] and output.read_text() == "earlier"
    run("sketch", *sources, "-o", output, "--keep-going", "--size", "100K", ranks=2)
    answer = ask("query", output, *SALES)
    assert answer["rows"] == ask("query", *sources[:2], *SALES, "--size", "100K")["rows"]
    assert "bad.xml" in answer["left_out"][0] and "Left out" in run("query", output, *SALES).stdout


def test_a_failed_write_leaves_the_earlier_file_and_is_found_early(example, tmp_path):
    output = write(tmp_path / "out.srk", "earlier")
    full = run("sketch", example / "north.xml", "-o", output, status=3,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000)))
    assert "out.srk: cannot write" in full.stderr and output.read_text() == "earlier" and len(os.listdir(tmp_path)) == 1
    assert "cannot write" in run("sketch", "-", "-o", tmp_path / "no/out.srk", stdin=b"<bad", status=3).stderr


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_rank_ends_the_job(tmp_path, sent):
    for rank in range(2):
        os.mkfifo(tmp_path / f"{rank}.xml")
    job = subprocess.Popen(command("sketch", "--local", tmp_path / "{rank}.xml", "-o", tmp_path / "a.srk", ranks=2),
                           stderr=subprocess.PIPE, text=True)
    with open(tmp_path / "0.xml", "w"), open(tmp_path / "1.xml", "w"):
        with open(f"/proc/{job.pid}/task/{job.pid}/children") as ranks:
            os.kill(int(ranks.read().split()[0]), sent)
        stderr = job.communicate(timeout=60)[1]
    assert job.returncode != 0 and not (tmp_path / "a.srk").exists()
    if sent == signal.SIGTERM:
        assert len(messages(stderr)) == 1 and "rank 0 on " in stderr and "while reading" in stderr
    else:  # a killed process cannot speak; the launcher names it
        assert not messages(stderr) and "rank 0 with PID" in stderr


@pytest.mark.parametrize("stores", [True, False])
@pytest.mark.parametrize("option", [[], ["--checkpoint", "parts"], ["--checkpoint=parts"]])
def test_the_batch_script_requeues_only_a_run_that_stored_something(tmp_path, option, stores):
    folder = "parts" if option else "statsreduce-7.parts"
    write(tmp_path / folder / "old.list", "")
    write(tmp_path / "bin/scontrol", '#!/bin/sh\necho "scontrol $*"\n').chmod(0o755)
    write(tmp_path / "bin/statsreduce", f"""#!/bin/sh
        echo "$*"; trap '{f"touch {folder}/new.list" if stores else ":"}' USR1
        sleep 0.3; kill -USR1 $PPID; sleep 0.2; sleep 1.5; exit 3""").chmod(0o755)
    done = subprocess.run([ROOT / "scripts/slurm-job.sbatch", "sketch", "a.xml", *option], cwd=tmp_path, text=True,
                          env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "SLURM_JOB_ID": "7", "STATSREDUCE_GRACE": "1",
                               "STATSREDUCE_LAUNCHER": "env"}, capture_output=True, timeout=60)
    assert done.stdout.count("--checkpoint") == 1 and ("scontrol requeue 7" in done.stdout) == stores


def test_a_sketch_grows(example, tmp_path):
    old, new = [example / "north.xml", example / "south.xml"], [example / "east.xml"]
    sketch = tmp_path / "a.srk"
    run("sketch", *old, "--size", "200K", "--seed", 7, "-o", sketch)
    run("sketch", sketch, *new, "-o", sketch, ranks=2)
    assert ask("query", sketch, *SALES) == ask("query", *old, *new, *SALES, "--size", "200K", "--seed", 7)
    assert len(ask("describe", sketch)["shards"]) == 3
    assert "east.xml is already in the sketch" in run("sketch", sketch, *new, "-o", sketch, status=2).stderr
    assert "--seed" in run("sketch", sketch, example / "west.xml", "--seed", 8, "-o", sketch, status=2).stderr


@pytest.fixture(scope="module")
def large(module_folder):
    folder = module_folder / "large"
    run("generate", "-o", folder, "--records", 500000)
    return ["--topology", folder / "cluster.yaml", "--size", "300K", "--nodes", 200]


def test_fifty_kills_each_resume_to_the_same_answer(large, tmp_path):
    started = time.monotonic()
    run("sketch", *large, "-o", tmp_path / "a.srk", "--threads", 1)
    duration = time.monotonic() - started
    expected = ask("query", tmp_path / "a.srk", *SALES)
    moments, resumed = random.Random(1), 0
    for kill in range(50):
        job = ["sketch", *large, "-o", tmp_path / "a.srk", "--checkpoint", tmp_path / f"{kill}",
               "--checkpoint-every", 0.02]
        with subprocess.Popen(command(*job, "-q", "--threads", 1 + kill % 2)) as victim:
            time.sleep(moments.uniform(0, 2 * duration))
            victim.kill()
        assert ask("query", tmp_path / "a.srk", *SALES) == expected
        resumed += "Resumed" in run(*job, ranks=3 if kill % 10 == 0 else 0).stderr
        assert ask("query", tmp_path / "a.srk", *SALES) == expected
    assert resumed > 10


def test_a_changed_shard_is_read_again(tmp_path):
    job = ["query", tmp_path / "d", "--base", "//a", "--by", "@n", "--checkpoint", tmp_path / "parts"]
    for value in "12":
        write(tmp_path / "d/a.xml", f"<a n='{value}'/>")
        os.utime(tmp_path / "d/a.xml", (0, int(value)))
        assert estimates(ask(*job)) == {value: [1]}
    assert "Resumed 1 part" in run(*job).stderr


def test_a_shard_is_read_again_when_its_dtd_changes_or_appears(here):
    write(here / "a.xml", '<!DOCTYPE r SYSTEM "x.dtd"><r><a/><a v="1"/></r>')
    job = ["query", "a.xml", "--base", "//a", "--sum", "@v", "--checkpoint", "parts"]
    assert estimates(ask(*job)) == {(): [1]}
    for default in [5, 7]:
        write(here / "x.dtd", f'<!ATTLIST a v CDATA "{default}">')
        assert estimates(ask(*job)) == {(): [1 + default]}
    assert "Resumed 1 part" in run(*job).stderr


def test_sigusr1_stores_the_work_so_far(large, tmp_path):
    job = ["query", *large, *SALES, "--threads", 1, "--checkpoint"]
    expected = ask(*job, tmp_path / "quiet")
    with subprocess.Popen(command(*job, tmp_path / "asked"), stdout=subprocess.DEVNULL) as running:
        while running.poll() is None:
            if (tmp_path / "asked").exists():  # by then it has its signal handler
                running.send_signal(signal.SIGUSR1)
            time.sleep(0.005)
    assert running.returncode == 0 and len(os.listdir(tmp_path / "asked")) > len(os.listdir(tmp_path / "quiet"))
    assert ask(*job, tmp_path / "asked") == expected
