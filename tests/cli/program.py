"""Runs the program as a user would."""
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STATSREDUCE_BUILD", ROOT / "build"))
PROGRAM = BUILD / "statsreduce"
CORPUS = Path(os.environ.get("STATSREDUCE_CORPUS", "/nonexistent"))
MAME = Path("/usr/share/games/mame/hash")
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="STATSREDUCE_CORPUS is not set")
needs_mame = pytest.mark.skipif(not MAME.is_dir(), reason="mame-data is not installed")

# Right for one machine only: on a cluster these would turn off the fast interconnect.
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1",
                  OMPI_MCA_btl="self,vader")
SALES = ["--base", "//order", "--by", "country/@name", "--count", "--sum", "sales/@value"]


def command(*arguments, ranks=0):
    launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks else []
    return [str(word) for word in [*launcher, PROGRAM, *arguments]]


def run(*arguments, status=0, ranks=0, stdin=b"", **options):
    done = subprocess.run(command(*arguments, ranks=ranks), input=stdin, capture_output=True, timeout=300, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def ask(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def estimates(answer):
    """{key: [each aggregate's estimate]}; the key is a tuple unless there is one dimension."""
    return {row["key"][0] if len(row["key"]) == 1 else tuple(row["key"]):
            [value["estimate"] for value in row["values"].values()]
            for row in answer["rows"]}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def stored_bytes(path):
    """A file, and what each zstd frame in it holds."""
    data = path.read_bytes()
    frames = [data[found.start():] for found in re.finditer(re.escape(b"\x28\xb5\x2f\xfd"), data)]
    return data + b"".join(subprocess.run(["zstd", "-dc"], input=frame, capture_output=True).stdout for frame in frames)
