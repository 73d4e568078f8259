#!/usr/bin/python3
"""Times statsreduce beside the tools that users would otherwise pick, and prints Markdown tables.

usage: scripts/benchmark.py [--large MB] [--runs N] [--pubmed FILE] [PART...]      (default: all parts)

Run scripts/test.sh first. The peers need Debian's libpugixml-dev, xmlstarlet, basex, libsaxonhe-java, isal and time.
Each time is the median over whole processes, after a first run that finds the peak memory.
Scratch files go to TMPDIR.
"""
import argparse
import itertools
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = shlex.quote(str(ROOT / "build/statsreduce"))
SALES = "--base //order --by country/@name --sum sales/@value"
COLUMNS = "--base order --select @id --select country/@name --select sales/@value"
ITERPARSE = """import csv, sys
from lxml import etree
file, record, *paths = sys.argv[1:]
finders = [etree.XPath(f"string({path})") for path in paths]
rows = csv.writer(open("lxml.csv", "w", newline=""))
for _, element in etree.iterparse(file, tag=record):
    rows.writerow([find(element) for find in finders])
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]
"""
PANDAS = """import sys, pandas
file, record, *names = sys.argv[1:]
pandas.read_xml(file, iterparse={record: names}).to_csv("pandas.csv")
"""
WINDOW = "--base //order --key country/@name --time date --window 90d --top 3"
ONE_CORE = f"taskset -c {min(os.sched_getaffinity(0))}"
TWO_RANKS = "mpirun -n 2"
XQUERY = "for $o in //order group by $c := $o/country/@name return ($c, sum($o/sales/@value))"
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", OMPI_MCA_pml="ob1")


def shell(command: str) -> str:
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def table(heading: list[str], rows: list[list[str]]) -> None:
    for cells in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


class Bench:
    def __init__(self, large: int, runs: int, pubmed: str) -> None:
        self.large, self.runs, self.pubmed = large, runs, pubmed
        shell(f"{PROGRAM} generate -o orders --records 1000000")
        lines = Path("orders/north.xml").read_text().splitlines(keepends=True)
        self.head, self.rows = "".join(lines[:3]).replace("orders.dtd", "orders/orders.dtd"), "".join(lines[3:-1])
        shell(f"g++ -O2 {ROOT}/tests/bench/peers.cpp -lexpat -lpugixml -o peers")
        self.orders("small.xml", 0.1)
        self.orders("medium.xml", 100)
        self.orders("large.xml", large)

    def orders(self, name: str, megabytes: float) -> None:
        copies, rest = divmod(int(megabytes * 1e6), len(self.rows))
        with open(name, "w") as file:
            file.writelines([self.head, *[self.rows] * copies, self.rows[:self.rows.find("\n", rest)], "</region>"])
            os.fsync(file.fileno())

    def measure(self, command: str, once: bool = False) -> tuple[float, float]:
        """Seconds, and the peak MiB of the largest process. A slow command is run `once`."""
        def seconds(words: list[str]) -> float:
            start = time.perf_counter()
            subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            return time.perf_counter() - start
        words = ["bash", "-o", "pipefail", "-c", command] if " | " in command else shlex.split(command)
        first = seconds(["/usr/bin/time", "-f", "%M", "-o", "peak", *words])
        runs = 0 if once else self.runs * (5 if first < 0.1 else 1)
        return statistics.median([seconds(words) for _ in range(runs)] or [first]), int(Path("peak").read_text()) / 1024

    def cell(self, command: str, once: bool = False) -> str:
        return "{:.3g} s, {:.0f} MiB".format(*self.measure(command, once))

    def timed(self, heading: str, commands: dict[str, str], once: bool = False) -> None:
        table([heading, "Time, memory"], [[name, self.cell(command, once)] for name, command in commands.items()])

    def commands(self) -> None:
        """Every command and the library: alone and under mpirun, on plain and compressed XML, and on a sketch."""
        sizes = {"small": "100 kB", "medium": "100 MB", "large": f"{self.large} MB"}
        lines = {f"`{name}`": f"{PROGRAM} {name} SOURCE {options}" for name, options in {
            "sketch": "-o SIZE.srk", "query": SALES, "query --approximate": SALES, "extract": f"{COLUMNS} -o a.csv",
            "extract -o a.parquet": "", "describe": "", "stats -k 4 -p 3": "",
            "validate": "", "validate --exact": "", "report": "-o a.html", "sample": "-o a.out", "compare": "SIZE.srk",
            "stream --ratio 0.05": WINDOW}.items()}
        lines["library"] = f"{ROOT}/build/tests/library_example SOURCE tiny.xml"
        self.orders("tiny.xml", 0.001)
        for size in sizes:
            shell(f"igzip -1 -c {size}.xml >{size}.xml.gz")
        for launcher, ending in [(ONE_CORE, ""), (ONE_CORE, ".gz"), (TWO_RANKS, ""), (TWO_RANKS, ".gz")]:
            rows = []
            for name, line in lines.items():
                if name == "library" and launcher == TWO_RANKS:
                    continue
                rows.append([name])
                for size in sizes:
                    shell(f"cat {size}.xml{ending} >/dev/null")
                    shell("rm -rf a.csv a.parquet")  # a file alone, and a folder under mpirun
                    command = f"{launcher} {line}".replace("SOURCE", f"{size}.xml{ending}").replace("SIZE", size)
                    rows[-1].append(self.cell(command, size == "large" or launcher == TWO_RANKS or ending != ""))
            table([f"`{launcher}`, .xml{ending}", *sizes.values()], rows)
        stored = {name: f"{ONE_CORE} {line}".replace("SOURCE", "large.srk").replace("SIZE", "medium")
                  for name, line in lines.items()
                  if not re.search("exact|approximate|extract|stream|sketch|library", name)}
        self.timed(f"The sketch of {self.large} MB", {**stored, "`wc -l` on the XML": "wc -l large.xml"})
        self.timed("Without input", {"`generate`, 17 MB": f"{PROGRAM} generate -o more --records 100000",
                                     "`plan`": f"{PROGRAM} plan {ROOT}/configs/plan-join.yaml"})

    def peers(self) -> None:
        """From 100 MB of XML to the sales by country, on one core."""
        Path("sales.xq").write_text(XQUERY)
        Path("sales.bxs").write_text(f"SET INTPARSE true\nCREATE DB sales medium.xml\nXQUERY {XQUERY}\nDROP DB sales\n")
        saxon = "java -cp /usr/share/java/Saxon-HE.jar net.sf.saxon.Query -s:medium.xml -q:sales.xq '!method=text'"
        starlet = "xmlstarlet sel -t -m /region/order -v \"concat(country/@name, ' ', sales/@value)\" -n medium.xml"
        self.timed("Sales by country", {name: f"{ONE_CORE} {command}" for name, command in {
            "statsreduce": f"{PROGRAM} query medium.xml {SALES}",
            "statsreduce `--approximate`": f"{PROGRAM} query medium.xml {SALES} --approximate",
            "pugixml": "./peers pugixml medium.xml", "Expat": "./peers expat medium.xml"}.items()})
        self.timed("Sales by country", {
            "xmlstarlet and awk": f"{ONE_CORE} {starlet} | awk '{{s[$1] += $2}} END {{for (c in s) print c, s[c]}}'",
            "Saxon-HE": f"{ONE_CORE} {saxon}",
            "BaseX (import, then query)": f"env JAVA_ARGS=-Dorg.basex.path=basex/ {ONE_CORE} basex sales.bxs"},
            once=True)
        self.timed("Validation", {"`validate --exact`": f"{ONE_CORE} {PROGRAM} validate medium.xml --exact",
                                  "`xmllint --stream --valid`": "xmllint --noout --stream --valid medium.xml"})

    def extract(self) -> None:
        """Three fields to CSV beside lxml and pandas, and all fields to Parquet; then threads, and many groups."""
        Path("iterparse.py").write_text(ITERPARSE)
        Path("frame.py").write_text(PANDAS)
        inputs = [("medium.xml", "order", ["@id", "country/@name", "sales/@value"])]
        if self.pubmed:
            inputs.append((self.pubmed, "MedlineCitation",
                           ["PMID", "Article/ArticleTitle", "MedlineJournalInfo/Country"]))
        for file, record, paths in inputs:
            ours = f"{PROGRAM} extract {file} --base {record}"
            names = " ".join(re.split("[/@]", path)[-1] for path in paths)
            self.timed(f"{record}, {os.path.getsize(file) / 1e6:.0f} MB", {
                name: f"{ONE_CORE} {command}" for name, command in {
                    "`extract`, three fields": f"{ours} --select {' --select '.join(paths)} -o a.csv",
                    "`extract`, all fields to Parquet": f"{ours} -o a.parquet",
                    "lxml's iterparse": f"/usr/bin/python3 iterparse.py {file} {record} {' '.join(paths)}",
                    "pandas": f"{ROOT}/build/readers/bin/python frame.py {file} {record} {names}"}.items()})
        self.timed(f"Extracting {self.large} MB", {
            f"{form}, {threads} threads": f"{PROGRAM} extract large.xml {options} --threads {threads}"
            for form, options in {"Three fields": f"{COLUMNS} -o a.csv", "All fields": "-o a.parquet"}.items()
            for threads in (1, 2)})
        groups = {}
        for millions in (1, 5):
            rows = "".join(f'<a id="{i:08}" v="{i % 100}.5"/>\n' for i in range(millions * 10**6))
            Path(f"groups{millions}.xml").write_text(f"<r>{rows}</r>")
            groups[f"{millions} million"] = (f"{ONE_CORE} {PROGRAM} query groups{millions}.xml --base a --by @id "
                                             "--count --sum @v -o a.csv")
        self.timed("Groups with a key of 8 bytes", groups, once=True)

    def parallel(self) -> None:
        """One plain file on two CPUs."""
        sketch = f"{PROGRAM} sketch -o a.srk large.xml"
        self.timed(f"Sketching {self.large} MB", {
            "one thread": f"{sketch} --threads 1", "two threads": f"{sketch} --threads 2",
            "two ranks": f"{TWO_RANKS} {sketch} --threads 1"})

    def gzip(self) -> None:
        """Dense markup and prose, each in one gzip file, on two CPUs."""
        draw = random.Random(1)
        words = ["".join(draw.choices("etaoinshrdlu", k=draw.randrange(2, 9))) for _ in range(5000)]
        pages = "".join(f"<page id='{i}'><text>{' '.join(draw.choices(words, k=60))}</text></page>\n"
                        for i in range(30000))
        Path("prose.xml").write_text(f"<r>{pages * (self.large * 10**6 // len(pages))}</r>")
        for name, file in {"Orders": "large.xml", "Prose": "prose.xml"}.items():
            shell(f"igzip -1 -c {file} >a.xml.gz")
            self.timed(f"{name}, {self.large} MB in gzip", {
                "two threads": f"{PROGRAM} sketch -o a.srk a.xml.gz --threads 2", "`igzip -dc`": "igzip -dc a.xml.gz"})

    def tiny(self) -> None:
        """100,000 files of one order each."""
        for number, row in enumerate(self.rows.splitlines()[:100000]):
            Path(f"tiny/{number // 1000}").mkdir(parents=True, exist_ok=True)
            Path(f"tiny/{number // 1000}/{number}.xml").write_text(row)
        self.timed("100,000 tiny files", {"`sketch`, one core": f"{ONE_CORE} {PROGRAM} sketch tiny -o a.srk",
                                          "`sketch`, all cores": f"{PROGRAM} sketch tiny -o a.srk",
                                          "`xmllint --noout`": "find tiny -type f | xargs xmllint --noout"})

    def shapes(self) -> None:
        """Shapes that are hard for the scanner, or that pass a filter before it, beside Expat."""
        draw = random.Random(1)

        def nest(depth: int) -> str:
            name = f"n{draw.randrange(12)}"
            inside = "".join(nest(depth - 1) for _ in range(draw.randrange(3))) if depth else "word"
            return f"<{name}>{inside}</{name}>"

        def prose() -> str:
            return "<p>" + "".join("some words " * draw.randrange(9) + "<{0}>a term</{0}>".format(draw.choice("biu"))
                                   for _ in range(draw.randrange(9))) + "</p>"

        def book() -> str:
            return f"<b n='{draw.randrange(10**6)}'><by>Zo&e; Author {draw.randrange(9999)}</by><y>2001</y></b>"
        ticks = itertools.count()

        def event() -> str:
            tick = next(ticks)
            when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1.7e9 + tick))
            return f"<e id='{tick}' at='{when}' level='{draw.choice('IWE')}'>request served</e>"
        entity = "<!DOCTYPE r [<!ENTITY e '&#235;'>]>"
        makers: dict[str, tuple[Callable[[], str], str, str]] = {
            "A log of one day": (event, "", "utf-8"),
            "Mixed content": (prose, "", "utf-8"),
            "Every value in CDATA": (
                lambda: f"<i><t><![CDATA[title {draw.random()}]]></t><n><![CDATA[7]]></n></i>", "", "utf-8"),
            "UTF-16": (lambda: book().replace("&e;", "ë"), "", "utf-16"),
            "A DTD's entity in each record": (book, entity, "utf-8"),
            "Five attributes in random order": (
                lambda: "<a " + " ".join(f"{n}='1'" for n in draw.sample("bcdefgh", 5)) + "/>", "", "utf-8"),
            "500 element names in random order": (
                lambda: "<f{0} unit='u'>{1}</f{0}>".format(draw.randrange(500), draw.randrange(10**6)), "", "utf-8"),
            "Random nesting, a new path at most tags": (lambda: nest(9), "", "utf-8")}
        rows = []
        for name, (make, prolog, encoding) in makers.items():
            block = "\n".join(make() for _ in range(50000))
            copies = 1 if "nesting" in name else self.large * 10**6 // 4 // len(block.encode(encoding)) + 1
            megabytes = Path("shape.xml").write_bytes(f"{prolog}<r>{block * copies}</r>".encode(encoding)) / 1e6
            rates = [megabytes / self.measure(f"{ONE_CORE} {command} shape.xml", once=True)[0]
                     for command in [f"{PROGRAM} sketch -o a.srk", "./peers expat"]]
            rows.append([name, *[f"{number:.0f}" for number in [megabytes, *rates]]])
        table(["Shape", "MB", "`sketch`, MB/s", "Expat, MB/s"], rows)

    def memory(self) -> None:
        """Streams of 1 and 20 GB, whose counts must be exact."""
        Path("rows").write_text(self.rows)
        rows = []
        for gigabytes in [1, 20]:
            copies = gigabytes * 10**9 // len(self.rows)
            feed = f"(echo '<r>'; for i in $(seq {copies}); do cat rows; done; echo '</r>')"
            cell = self.cell(f"{feed} | {PROGRAM} query - --base //order --format json >count.json", once=True)
            count = json.loads(Path("count.json").read_text())["rows"][0]["values"]["count"]
            is_exact = count["low"] == count["high"] == copies * self.rows.count("\n")
            extracting = self.cell(f"{feed} | {PROGRAM} extract - {COLUMNS} --format csv", once=True)
            rows.append([f"{gigabytes} GB", cell, str(is_exact), extracting])
        table(["Stream", "Sketching", "Exact count", "Extracting"], rows)

    def ranks(self) -> None:
        """100 real ranks against one process."""
        query = f"{PROGRAM} query --topology orders/cluster.yaml --queries orders/queries.yaml --size 2M --format json"
        spread = f"OMPI_MCA_btl=self,vader mpirun --oversubscribe -n 100 {query} 2>log"
        print("100 ranks give one process's answer:", shell(spread) == shell(query), "\n" + Path("log").read_text())


def main() -> None:
    parts = ["commands", "peers", "extract", "parallel", "gzip", "tiny", "shapes", "memory", "ranks"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts, help=" ".join(parts))
    parser.add_argument("--large", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--pubmed", default="", help="a plain XML file of PubMed, for the part `extract`")
    arguments = parser.parse_args()
    pubmed = os.path.abspath(arguments.pubmed) if arguments.pubmed else ""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bench = Bench(arguments.large, arguments.runs, pubmed)
        for part in arguments.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
