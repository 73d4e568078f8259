"""A file's path is part of every key of a sample, so each test gets the same folder on every run."""
import contextlib
import fcntl
import os
import shutil
import zlib
from pathlib import Path

import pytest
from program import run


@contextlib.contextmanager
def fixed_folder(name):
    """Empty, and ours alone: two runs of one test take turns."""
    path = Path(f"/tmp/statsreduce-test-{zlib.crc32(name.encode()):08x}")
    while True:
        path.mkdir(exist_ok=True)
        with contextlib.suppress(FileNotFoundError):  # the run before us removes the folder that we waited for
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if os.fstat(lock).st_nlink > 0:
                break
            os.close(lock)
    try:
        shutil.rmtree(path / "t", ignore_errors=True)
        (path / "t").mkdir()
        yield path / "t"
    finally:
        shutil.rmtree(path, ignore_errors=True)
        os.close(lock)


@pytest.fixture
def tmp_path(request):
    with fixed_folder(f"{request.path.name} {request.node.name}") as folder:
        yield folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The test's folder, as the working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def module_folder(request):
    with fixed_folder(request.path.name) as folder:
        yield folder


@pytest.fixture(scope="module")
def example(module_folder):
    run("generate", "-o", module_folder / "example", "--records", 40000)
    return module_folder / "example"
