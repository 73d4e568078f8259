"""A layer that includes a header of one that it does not use fails to compile."""
import json
import shlex
import subprocess

import pytest
from program import BUILD, ROOT, write


def finds(layer, header, folder):
    """Whether the build's own command for a file of that layer finds the header."""
    entry = next(entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
                 if entry["file"].startswith(f"{ROOT}/src/{layer}/"))
    words = shlex.split(entry["command"])
    source = write(folder / "probe.cpp", f'#include "{header}"\n')
    return subprocess.run([*words[:words.index("-o")], "-M", source], capture_output=True).returncode == 0


@pytest.mark.parametrize("layer, below, not_below", [
    ("scan", "xml/markup.hpp", "sketch/model/sketch.hpp"),
    ("scan", "input/unpack.hpp", "stream/window_plan.hpp"),
    ("pass", "scan/scanner.hpp", "cluster/job.hpp"),
    ("cluster", "pass/pass.hpp", "outline/outline.hpp"),
    ("sketch/model", "outline/outline.hpp", "sketch/build/builder.hpp"),
    ("query/answer", "pass/pass.hpp", "cluster/job.hpp"),
    ("cli/commands", "statsreduce/sketch.hpp", "sketch/model/sketch.hpp")])
def test_a_layer_sees_only_those_that_it_uses(tmp_path, layer, below, not_below):
    assert (ROOT / "src" / not_below).exists()
    assert finds(layer, below, tmp_path) and not finds(layer, not_below, tmp_path)


def test_no_include_climbs_out_of_its_layer():
    assert not [file for file in (ROOT / "src").rglob("*.[ch]pp") if '#include "..' in file.read_text()]
