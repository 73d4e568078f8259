"""Reads our tables with pyarrow and DuckDB, which live in an environment of their own that scripts/test.sh makes.

Values come back as Python's own types, and timestamps in UTC. A test that calls one of these functions is skipped if
there is neither that environment nor micromamba to make it.
"""
import pickle
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from program import ROOT

PYTHON = ROOT / "build/readers/bin/python"
SCRIPT = Path(__file__).with_name("readers_process.py")


class Table(NamedTuple):
    rows: list  # of {column: value}
    types: dict  # {column: "text", "integer", "real", "boolean", "date", "timestamp", or "list of text" and so on}


def call(function, *arguments):
    """Calls a function of readers_process.py."""
    if not PYTHON.exists():
        assert not shutil.which("micromamba"), "run scripts/test.sh, which installs pyarrow and DuckDB"
        pytest.skip("pyarrow and DuckDB come from conda-forge, and there is no micromamba to install them")
    done = subprocess.run([PYTHON, "-I", SCRIPT, function, *map(str, arguments)], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    return pickle.loads(done.stdout)


def read_parquet(path):
    """A file, or a folder of parts in the order of their names. Fails unless pyarrow and DuckDB read the same."""
    return Table(*call("read_parquet", path))


def duckdb_query(sql):
    """The rows, as tuples."""
    return call("duckdb_query", sql)


def row_groups(path):
    """For each row group, {"rows": n, "columns": [{"nulls", "least", "greatest", "has_dictionary", "raw_size"}]}."""
    return call("row_groups", path)
