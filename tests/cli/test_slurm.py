"""A private Slurm, and three hosts, in namespaces of their own."""
import json
import os
import shutil
import subprocess

import pytest
from program import PROGRAM, ROOT, SALES, ask, command, estimates, run, write

ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
pytestmark = pytest.mark.skipif(os.geteuid() != 0 or subprocess.run([*ISOLATED, "true"]).returncode != 0,
                                reason="network namespaces need root")

JOBS = """set -e
finish() { while [ -n "$(squeue --noheader)" ]; do sleep 0.3; done; }
sbatch -N4 -n8 "$SCRIPTS/slurm-job.sbatch" sketch "$DATA"/*.xml --size 200K -o srun.srk
STATSREDUCE_LAUNCHER='mpirun --bind-to none' sbatch -N4 -n4 "$SCRIPTS/slurm-job.sbatch" \\
  sketch "$DATA"/*.xml --size 200K -o mpirun.srk
"$SCRIPTS/slurm-array.sh" 3 array.srk "$DATA"/*.xml -- --size 200K
sbatch -N2 -n3 "$SCRIPTS/slurm-job.sbatch" extract "$DATA"/*.xml -o job.csv
"$SCRIPTS/slurm-array.sh" 3 array.csv "$DATA"/*.xml -- extract
# A checkpoint would make this a sketch's query, which knows no lines.
"$SCRIPTS/slurm-array.sh" 2 exact.json "$DATA"/*.xml -- query --base order --sum '$line'
finish
srun -N4 -n4 --mpi=pmix "$STATSREDUCE" sketch "$DATA"/*.xml --dry-run >plan.txt
srun -n2 "$STATSREDUCE" describe "$DATA" 2>plain.txt || true

# Every task gets standard input, and one reads it.
srun -n2 --mpi=pmix "$STATSREDUCE" query - --base //order --format json <"$DATA"/north.xml >stdin.json

# What is typed in a task's shell is no task of that step, and nor is what the shell submits.
cat >typed.sh <<'END'
[ "$SLURM_PROCID" = 0 ] || exit 0
"$STATSREDUCE" query "$DATA"/north.xml --base //order --format json >typed.json
"$SCRIPTS/slurm-array.sh" 2 typed.srk "$DATA"/*.xml -- --size 200K
END
script --quiet --return --command 'srun -n2 --pty bash -e typed.sh' /dev/null
finish

# A job that waits on a pipe gets the signal that comes before the time limit.
mkfifo pipe
job=$(STATSREDUCE_GRACE=3 sbatch --parsable -n1 "$SCRIPTS/slurm-job.sbatch" sketch "$DATA"/north.xml pipe -o late.srk)
exec 3>pipe
scancel --batch --signal=USR1 "$job"
until scontrol show job "$job" | grep -q Restarts=1; do sleep 0.3; done
ls "statsreduce-$job.parts" >parts.txt
"""


@pytest.mark.skipif(not shutil.which("slurmctld"), reason="Slurm is not installed")
def test_batch_scripts_on_four_nodes(example, tmp_path):
    variables = {**os.environ, "STATSREDUCE": str(PROGRAM), "SCRIPTS": str(ROOT / "scripts"), "DATA": str(example)}
    subprocess.run([*ISOLATED, ROOT / "tests/cli/private-slurm.sh", tmp_path / "slurm", "bash", "-c", JOBS],
                   cwd=tmp_path, env=variables, check=True, timeout=240)
    expected = ask("query", example, *SALES, "--size", "200K")
    for name in ["srun", "mpirun", "array", "typed"]:
        assert ask("query", tmp_path / f"{name}.srk", *SALES) == expected, name
    for name in ["stdin", "typed"]:
        answer = json.loads((tmp_path / f"{name}.json").read_text())
        assert estimates(answer) == estimates(ask("query", example / "north.xml", "--base", "//order")), name
    rows = run("extract", *sorted(example.glob("*.xml"))).stdout.splitlines()
    for name in ["job.csv", "array.csv"]:
        parts = [part.read_text().splitlines() for part in sorted((tmp_path / name).iterdir())]
        assert len(parts) == 3 and [parts[0][0], *(row for part in parts for row in part[1:])] == rows, name
    exact = json.loads((tmp_path / "exact.json").read_text())
    assert exact == ask("query", example, "--base", "order", "--sum", "$line")
    tree = [line.split(",")[0] for line in (tmp_path / "plan.txt").read_text().splitlines() if " on node" in line]
    assert tree == ["  rank 0 on node1", "    rank 2 on node3", "    rank 1 on node2", "      rank 3 on node4"]
    assert (tmp_path / "plain.txt").read_text().count("srun --mpi=pmix") == 1
    assert ".list" in (tmp_path / "parts.txt").read_text()


def test_shards_on_three_hosts_own_disks(example, tmp_path):
    for host, shard in [("host1", "north"), ("host2", "south"), ("host3", "east")]:
        write(tmp_path / host / "part.xml", (example / f"{shard}.xml").read_bytes())
    expected = estimates(ask("query", *tmp_path.glob("host?/part.xml"), *SALES))
    topology = write(tmp_path / "t.yaml", "{host: host3, shards: local/part.xml, children: ["
                     "{host: host1, shards: local/part.xml}, {host: host2, shards: 'local/*.xml'}]}")
    for source in [["--local", tmp_path / "local/*.xml"], ["--topology", topology]]:
        done = subprocess.run([*ISOLATED, ROOT / "tests/cli/three-hosts.sh", tmp_path,
                               *command("query", *source, *SALES, "--format", "json")],
                              stdout=subprocess.PIPE, check=True, timeout=120)
        assert estimates(json.loads(done.stdout)) == expected
