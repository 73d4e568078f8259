import pytest
from program import run


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    run("generate", "-o", folder, "--records", 40000)
    return folder
