#!/usr/bin/python3
"""Times statsreduce beside the tools that users would otherwise pick, and prints Markdown tables.

usage: scripts/benchmark.py [--large MB] [--runs N] [PART...]      (default: all parts)

Run scripts/test.sh first. The peers need Debian's libpugixml-dev, xmlstarlet, basex, libsaxonhe-java, isal and time.
Each figure is the median over whole processes, on a warm cache. Scratch files go to TMPDIR.
"""
import argparse
import json
import os
import random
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
WINDOW = "--base //order --key country/@name --time date --window 90d --top 3"
ONE_CORE = f"taskset -c {min(os.sched_getaffinity(0))}"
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
    def __init__(self, large: int, runs: int) -> None:
        self.large, self.runs = large, runs
        shell(f"{PROGRAM} generate -o orders --records 1000000")
        lines = Path("orders/north.xml").read_text().splitlines(keepends=True)
        self.head, self.rows = "".join(lines[:3]).replace("orders.dtd", "orders/orders.dtd"), "".join(lines[3:-1])
        self.orders("small.xml", 0.1)
        self.orders("medium.xml", 100)
        self.orders("large.xml", large)

    def orders(self, name: str, megabytes: float) -> None:
        copies, rest = divmod(int(megabytes * 1e6), len(self.rows))
        with open(name, "w") as file:
            file.writelines([self.head, *[self.rows] * copies, self.rows[:self.rows.find("\n", rest)], "</region>"])
            os.fsync(file.fileno())

    def measure(self, command: str, runs: int = 0) -> tuple[float, float]:
        """Seconds, and the peak MiB of the largest process."""
        seconds = []
        for _ in range(runs or self.runs):
            start = time.perf_counter()
            shell(f"/usr/bin/time -f %M -o peak sh -c {shlex.quote(command)} >/dev/null")
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds), int(Path("peak").read_text()) / 1024

    def cell(self, command: str, runs: int = 0) -> str:
        return "{:.3g} s, {:.0f} MiB".format(*self.measure(command, runs))

    def timed(self, heading: str, commands: dict[str, str], runs: int = 0) -> None:
        table([heading, "Time, memory"], [[name, self.cell(command, runs)] for name, command in commands.items()])

    def commands(self) -> None:
        """Every command, from XML on one core and from a stored sketch."""
        sizes = ["small", "medium", "large"]
        rows = []
        for name, options in {"sketch": "-o {}.srk", "query": SALES, "query --exact": SALES, "describe": "",
                              "stats -k 4 -p 3": "", "validate": "", "validate --exact": "", "report": "-o a.html",
                              "sample": "-o a.out", "compare": "{}.srk", "stream --ratio 0.05": WINDOW}.items():
            line = f"{ONE_CORE} {PROGRAM} {name} {{}}.xml {options}"
            stored = line.replace("{}.xml", "{}.srk").replace("{}", "large")
            needs_xml = "exact" in name or name.startswith(("stream", "sketch"))
            rows.append([f"`{name}`", *[self.cell(line.replace("{}", size), 1 if size == "large" else 0)
                                        for size in sizes], "" if needs_xml else self.cell(stored)])
        library = f"{ONE_CORE} {ROOT}/build/tests/library_example {{}}.xml orders/south.xml"
        rows.append(["library example (and 10 MB more)", *[self.cell(library.format(size), 1) for size in sizes], ""])
        rows.append(["`wc -l`", *[self.cell(f"wc -l {size}.xml") for size in sizes], ""])
        table(["Command", "100 kB", "100 MB", f"{self.large} MB", "its sketch"], rows)

    def peers(self) -> None:
        """From 100 MB of XML to the sales by country, on one core."""
        shell(f"g++ -O2 {ROOT}/tests/bench/peers.cpp -lexpat -lpugixml -o peers")
        Path("sales.xq").write_text(XQUERY)
        Path("sales.bxs").write_text(f"SET INTPARSE true\nCREATE DB sales medium.xml\nXQUERY {XQUERY}\nDROP DB sales\n")
        saxon = "java -cp /usr/share/java/Saxon-HE.jar net.sf.saxon.Query -s:medium.xml -q:sales.xq '!method=text'"
        starlet = "xmlstarlet sel -t -m /region/order -v \"concat(country/@name, ' ', sales/@value)\" -n medium.xml"
        self.timed("Sales by country", {name: f"{ONE_CORE} {command}" for name, command in {
            "statsreduce": f"{PROGRAM} query medium.xml {SALES}",
            "statsreduce `--exact`": f"{PROGRAM} query medium.xml {SALES} --exact",
            "pugixml": "./peers pugixml medium.xml", "Expat": "./peers expat medium.xml"}.items()})
        self.timed("Sales by country", {
            "xmlstarlet and awk": f"{ONE_CORE} {starlet} | awk '{{s[$1] += $2}} END {{for (c in s) print c, s[c]}}'",
            "Saxon-HE": f"{ONE_CORE} {saxon}",
            "BaseX (import, then query)": f"JAVA_ARGS=-Dorg.basex.path=$PWD/basex/ {ONE_CORE} basex sales.bxs"}, 1)
        self.timed("Validation", {"`validate --exact`": f"{ONE_CORE} {PROGRAM} validate medium.xml --exact",
                                  "`xmllint --stream --valid`": "xmllint --noout --stream --valid medium.xml"}, 1)

    def parallel(self) -> None:
        """One file on two CPUs, plain and compressed."""
        sketch = f"{PROGRAM} sketch -o a.srk"
        shell("igzip -1 -c large.xml >large.xml.gz")
        self.timed(f"Sketching {self.large} MB", {
            "one thread": f"{sketch} large.xml --threads 1", "two threads": f"{sketch} large.xml --threads 2",
            "two ranks": f"mpirun -n 2 {sketch} large.xml --threads 1",
            "gzip, two threads": f"{sketch} large.xml.gz --threads 2", "`igzip -dc` alone": "igzip -dc large.xml.gz"})

    def tiny(self) -> None:
        """100,000 files of one order each."""
        for number, row in enumerate(self.rows.splitlines()[:100000]):
            Path(f"tiny/{number // 1000}").mkdir(parents=True, exist_ok=True)
            Path(f"tiny/{number // 1000}/{number}.xml").write_text(row)
        self.timed("100,000 tiny files", {"`sketch`, one core": f"{ONE_CORE} {PROGRAM} sketch tiny -o a.srk",
                                          "`sketch`, all cores": f"{PROGRAM} sketch tiny -o a.srk",
                                          "`xmllint --noout`": "find tiny -type f | xargs xmllint --noout"})

    def shapes(self) -> None:
        """Shapes that nothing was tuned to, 100 MB each."""
        draw = random.Random(1)

        def nest(depth: int) -> str:
            name = f"n{draw.randrange(12)}"
            inside = "".join(nest(depth - 1) for _ in range(draw.randrange(3))) if depth else "word"
            return f"<{name}>{inside}</{name}>"
        makers: dict[str, Callable[[], str]] = {
            "values in CDATA": lambda: f"<i><t><![CDATA[title {draw.random()}]]></t><n><![CDATA[7]]></n></i>",
            "500 element names": lambda: "<f{0} unit='u'>{1}</f{0}>".format(draw.randrange(500), draw.randrange(10**6)),
            "attributes in any order": lambda: "<a " + " ".join(f"{n}='1'" for n in draw.sample("bcdefgh", 5)) + "/>",
            "endless paths": lambda: nest(9)}
        rows = []
        for name, make in makers.items():
            block = "\n".join(make() for _ in range(50000))
            Path("shape.xml").write_text(f"<r>{block * (10**8 // len(block) + 1)}</r>")
            seconds = self.measure(f"{ONE_CORE} {PROGRAM} sketch shape.xml -o a.srk", 1)[0]
            rows.append([name, f"{Path('shape.xml').stat().st_size / 1e6 / seconds:.0f}"])
        table(["Shape", "MB/s"], rows)

    def memory(self) -> None:
        """Streams of 1, 10 and 20 GB, whose counts must be exact."""
        Path("rows").write_text(self.rows)
        rows = []
        for gigabytes in [1, 10, 20]:
            copies = gigabytes * 10**9 // len(self.rows)
            feed = f"(echo '<r>'; for i in $(seq {copies}); do cat rows; done; echo '</r>')"
            cell = self.cell(f"{feed} | {PROGRAM} query - --base //order --format json >count.json", 1)
            count = json.loads(Path("count.json").read_text())["rows"][0]["values"]["count"]
            rows.append([f"{gigabytes} GB", cell, str(count["low"] == count["high"] == copies * self.rows.count("\n"))])
        table(["Stream", "Time, memory", "Exact count"], rows)

    def ranks(self) -> None:
        """100 real ranks against one process."""
        query = f"{PROGRAM} query --topology orders/cluster.yaml --queries orders/queries.yaml --size 2M --format json"
        spread = f"OMPI_MCA_btl=self,vader mpirun --oversubscribe -n 100 {query} 2>log"
        print("100 ranks give one process's answer:", shell(spread) == shell(query), "\n" + Path("log").read_text())


def main() -> None:
    parts = ["commands", "peers", "parallel", "tiny", "shapes", "memory", "ranks"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=parts, help=" ".join(parts))
    parser.add_argument("--large", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bench = Bench(arguments.large, arguments.runs)
        for part in arguments.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
