"""What a launcher or a limit leaves in the environment gives a right answer or a message, and never a part."""
import os
import pty
import resource
import subprocess

import pytest
from program import command, run, write

SRUN_SHELL = {"SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "2"}


def test_plain_srun_is_refused():
    assert "srun --mpi=pmix" in run("describe", "a.xml", status=2, env={"SLURM_STEP_NUM_TASKS": "4"}).stderr


def test_a_launcher_that_speaks_only_pmi_may_start_one_task(example):
    for rank in "01":
        refusal = run("describe", "a.xml", status=2, env={"PMI_RANK": rank, "PMI_SIZE": "2"}).stderr
        assert ("srun --mpi=pmix" in refusal) == (rank == "0")
    run("describe", example / "south.xml", env={"PMI_RANK": "0", "PMI_SIZE": "1"})


@pytest.mark.parametrize("rank", "01")
def test_an_mpirun_whose_ranks_do_not_connect_stores_nothing(here, rank):
    """As under another version's mpirun, MPI starts alone although the launcher says that there are two ranks."""
    for part in "01":
        write(here / f"part{part}.xml", "<a/>")
    launcher = {**os.environ, "OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": rank}
    said = run("sketch", "--local", "part{rank}.xml", "-o", "a.srk", status=2, env=launcher).stderr
    assert ("started 2 ranks, but MPI connects only 1" in said) == (rank == "0") and not (here / "a.srk").exists()


def test_commands_run_in_the_shell_of_srun(here):
    write(here / "a.xml", "<a/>")
    assert run("--version", env=SRUN_SHELL).stdout.startswith("statsreduce")
    terminal = pty.openpty()
    for task_input, status in [(terminal[1], 0), (subprocess.PIPE, 2)]:  # the second is a task of a further srun
        with subprocess.Popen(["sleep", "60"], stdin=task_input) as task:
            run("describe", "a.xml", env={**SRUN_SHELL, "SLURM_PTY_PORT": "1", "SLURM_TASK_PID": str(task.pid)},
                status=status)
            task.kill()


def test_standard_input_is_not_taken_for_a_hosts_own_when_ranks_share_the_host():
    refusal = run("describe", "--local", "-", ranks=2, stdin=b"<a/>", status=2).stderr
    assert "each rank has a standard input of its own" in refusal


def with_memory(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)


@pytest.mark.parametrize("threads", [1, 3])
def test_running_out_of_memory_has_a_message(threads):
    endless = subprocess.Popen(["awk", r'BEGIN { print "<r>"; while (1) printf "<a id=\"%02000d\"/>", i++ }'],
                               stdout=subprocess.PIPE)
    with endless:
        done = subprocess.run(command("query", "-", "--exact", "--base", "//a", "--by", "@id", "--threads", threads),
                              stdin=endless.stdout, capture_output=True, text=True, preexec_fn=with_memory(500),
                              timeout=120)
    assert done.returncode == 3 and "out of memory" in done.stderr


def test_no_limit_on_memory_aborts_a_sketch(example, tmp_path):
    statuses = {subprocess.run(command("sketch", example / "north.xml", "-o", tmp_path / "a.srk", "--threads", 2),
                               capture_output=True, preexec_fn=with_memory(limit)).returncode
                for limit in range(50, 600, 10)}
    assert statuses - {127} == {0, 3}  # 127 is the loader's


@pytest.mark.parametrize("text", ["[{name: a, base: //a}],\n", "- base: //a\n---\n,", ", a", "{a: b},"])
@pytest.mark.parametrize("option", ["--queries", "--topology"])
def test_a_stray_comma_in_yaml_is_an_error(here, option, text):
    write(here / "q.yaml", text)
    source = [write(here / "a.xml", "<a/>")] if option == "--queries" else ["--base", "/a"]
    assert "q.yaml:" in run("query", *source, option, "q.yaml", status=2, preexec_fn=with_memory(1000)).stderr
