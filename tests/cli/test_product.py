"""The report in a browser, the installed product, and the commands that the manual shows."""
import bz2
import collections
import gzip
import os
import re
import shutil
import subprocess

import pytest
from lxml import etree, html
from program import BUILD, CORPUS, PROGRAM, ROOT, needs_corpus, run, write
from readers import duckdb_query


def shell(script, folder, **variables):
    return subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, env={**os.environ, **variables},
                          check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_shows_data_as_text_in_a_browser(tmp_path):
    hostile = ["</title><script>document.title='x'</script>", '"><img src=x onerror=alert(1)>', "東京" * 20, "مرحبا"]
    rows = "".join(f'<e t="{i * 60}" n="{i % 3}"><k><![CDATA[{hostile[i % 4]}]]></k><p{i}/></e>' for i in range(5000))
    queries = write(tmp_path / "q.yaml", """
        - {name: "<b>shares</b>", base: //e, by: k}
        - {name: two, base: //e, by: [k, "@n"]}
        - {name: series, base: //e, key: k, time: "@t", window: 2h, slide: 1h, top: 2, ratio: 0.5}""")
    run("report", write(tmp_path / "a.xml", f"<r>{rows}</r>"), "--queries", queries, "-o", tmp_path / "a.html")
    browser = ["chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
               "--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/profile"]
    browser += ["--no-sandbox"] if os.geteuid() == 0 else []
    dom = subprocess.run([*browser, "--dump-dom", f"file://{tmp_path}/a.html"], capture_output=True, timeout=120).stdout
    page = html.fromstring(dom.decode())
    assert not page.xpath("//script | //img | //h3/b | //@src | //@href")
    assert all(value in page.text_content() for value in hostile) and len(page.xpath("//code")) > 5000
    assert page.xpath("//svg[@class='pie']/path") and page.xpath("//table[@class='heat']") and page.xpath("//polygon")
    assert [badge.text for badge in page.xpath("//h3/em")] == ["exact", "exact", "estimated"]


def test_installed_anywhere_it_runs_the_job_and_the_example_builds(tmp_path):
    printed = shell(f"""
        cmake --install {BUILD} --prefix first >/dev/null && mv first prefix && PATH=$PWD/prefix/bin:$PATH
        statsreduce generate --records 2000 -q
        mpirun --oversubscribe -n 7 statsreduce query --topology example/cluster.yaml --queries example/queries.yaml
        cmake -S prefix/share/doc/statsreduce/docs/example -B app -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix >/dev/null
        cmake --build app >/dev/null && app/sales example/north.xml example/south.xml
        source prefix/share/bash-completion/completions/statsreduce
        COMP_WORDS=(statsreduce query --top) COMP_CWORD=2 && _statsreduce && echo "${{COMPREPLY[@]}}"
        grep -c checkpoint prefix/share/man/man1/statsreduce.1 && ls prefix/share/modulefiles/statsreduce""", tmp_path)
    assert "== sales_by_country" in printed and re.search(r"^U\.S\.: \d", printed, re.M) and "--topology\n" in printed


def test_the_debian_package_names_its_dependencies(tmp_path):
    depends = shell(f"cpack --config {BUILD}/CPackConfig.cmake >/dev/null && dpkg-deb --field *.deb Depends", tmp_path)
    assert all(name in depends for name in ["openmpi-bin", "libexpat1", "libboost-mpi", "libhwy"])


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    return "".join(block for block in blocks if not block.startswith("scripts/"))


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    write(tmp_path / "build/.keep", "")
    (tmp_path / "build/statsreduce").symlink_to(PROGRAM)
    run("generate", "-o", tmp_path / "example", "--records", 20000)
    return tmp_path


def test_the_librarys_page_compiles_and_runs(checkout):
    [code] = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)
    write(checkout / "a.cpp", f"#include <iostream>\n#include <statsreduce/statsreduce.hpp>\nint main() {{ {code} }}")
    printed = shell(f"""${{CXX:-c++}} ${{CXXFLAGS:-}} -std=c++20 -I{ROOT}/include a.cpp -L{BUILD}/src -lstatsreduce
                        LD_LIBRARY_PATH={BUILD}/src ./a.out""", checkout)
    assert "U.K." in printed and '"exact": true' in printed


def test_the_readmes_commands_and_the_example_topologies(checkout):
    assert "U.S." in shell(commands_in("README.md"), checkout)
    for name in ["chain", "binary-tree", "figure-4"]:
        assert "Exact" in run("query", "--topology", checkout / f"configs/{name}.yaml", "--base", "//order").stdout
    assert "modelled" in run("plan", checkout / "configs/plan-point.yaml", "--calibrate").stdout


@needs_corpus
def test_the_cookbooks_commands(checkout):
    files = {"pubmed/part1.xml.gz": "medline.xml.gz", "enwiki.xml.bz2": "wiki.xml.bz2", "log.xes.gz": "xes.xml.gz"}
    for name, source in files.items():
        write(checkout / name, (CORPUS / source).read_bytes())
    write(checkout / "Posts.xml", gzip.decompress((CORPUS / "posts.xml.gz").read_bytes()))
    write(checkout / "region.osm.bz2", bz2.compress(gzip.decompress((CORPUS / "osm.xml.gz").read_bytes()), 1))
    write(checkout / "feed.xml", '<f><product sku="a"><price>1</price></product>\n<product sku="b">\n'
                                 '<price>on request</price></product></f>')
    printed = shell(commands_in("docs/cookbook.md"), checkout, PATH=f"{BUILD}:{os.environ['PATH']}")
    assert all(part in printed for part in ["England", "residential", "discussion", "W_Completeren aanvraag"])
    assert "line,sku,price\n3,b,on request\n" in printed
    box = [float(number) for number in re.findall(r"@l\w+ [<>]= ([\d.-]+)", commands_in("docs/cookbook.md"))]
    nodes = [node for node in etree.parse(gzip.open(CORPUS / "osm.xml.gz")).iter("node")
             if box[0] <= float(node.get("lat")) <= box[1] and box[2] <= float(node.get("lon")) <= box[3]]
    assert nodes and f"Number of nodes: {len(nodes)}\n" in printed
    [sql] = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/cookbook.md").read_text(), re.S)
    names = etree.parse(gzip.open(CORPUS / "medline.xml.gz")).xpath("//Article/AuthorList/Author/LastName/text()")
    found = duckdb_query(sql.replace("pubmed.parquet", str(checkout / "pubmed.parquet")))
    assert [papers for name, papers in found] == [papers for name, papers in collections.Counter(names).most_common(10)]
