"""Every form of input gives the clean file's answer, or a message with the file and the cause."""
import bz2
import gzip
import io
import lzma
import random
import resource
import subprocess
import tarfile
import zipfile
import zlib

import pytest
from lxml import etree
from program import MAME, ask, estimates, needs_mame, run, write

NAMES = ["café", "naïve", "plain"]
ROWS = "".join(f'<a n="{NAMES[i % 3]}"><v>{random.Random(i).randrange(10**9)}</v></a>\n' for i in range(6000))
XML = f"<r>\n{ROWS}</r>\n".encode()
QUERY = ["--base", "//a", "--by", "@n", "-q"]
EXPECTED = {name: [2000] for name in NAMES}


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def tar(members, mode="w"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return packed.getvalue()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd,
           "tar.gz": lambda data: tar({"a.xml": data, "README": b"hello"}, "w:gz"),
           "zip": lambda data: zipped({"d/ä.xml.gz": gzip.compress(data), "__MACOSX/._a.xml": b"\0"})}


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_files_and_pipes(tmp_path, ending):
    packed = PACKERS[ending](XML)
    assert estimates(ask("query", write(tmp_path / "misnamed.dat", packed), *QUERY)) == EXPECTED
    assert estimates(ask("query", "-", *QUERY, stdin=packed)) == EXPECTED


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_all_members_are_read(tmp_path, ending):
    packed = b"".join(PACKERS[ending](part) for part in [XML[:1001], b"", XML[1001:50000], XML[50000:]])
    assert estimates(ask("query", write(tmp_path / f"a.{ending}", packed), *QUERY)) == EXPECTED


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("compress", [bz2.compress, gzip.compress])
def test_many_streams_on_several_threads(tmp_path, threads, compress):
    packed = compress(b"<r>") + compress(ROWS.encode()) * 70 + compress(b"</r>")
    answer = ask("query", write(tmp_path / "a", packed), *QUERY, "--threads", threads)
    assert estimates(answer) == {name: [140000] for name in NAMES}
    cut = write(tmp_path / "a", packed[:-9])
    assert "cut short" in run("query", cut, *QUERY, "--threads", threads, status=3).stderr


@pytest.mark.parametrize("ending", PACKERS)
def test_damage_is_an_error(tmp_path, ending):
    packed = PACKERS[ending](XML)
    checksum = {"gz": -6, "tar.gz": -6, "bz2": -3, "xz": -30, "zst": -2, "zip": 15}[ending]
    flipped = bytearray(packed)
    flipped[checksum] ^= 0x10
    for damaged in [packed[:len(packed) // 2], packed[:-3], bytes(flipped)]:
        assert f"bad.{ending}" in run("query", write(tmp_path / f"bad.{ending}", damaged), *QUERY, status=3).stderr


@pytest.mark.parametrize("declared, codec", [("ISO-8859-1", "latin-1"), ("windows-1252", "cp1252"),
                                             ("GB18030", "gb18030"),
                                             ("UTF-16", "utf-16"), ("UTF-16", "utf-16-be"), ("UTF-32", "utf-32"),
                                             ("UTF-8", "utf-8-sig")])
def test_encodings_and_crlf(tmp_path, declared, codec):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n{XML.decode()}'.replace("\n", "\r\n")
    file = write(tmp_path / "a.xml", text.replace("é", "&#233;", 100).encode(codec))
    for way in [[], ["--size", "10K"], ["--strict"]]:
        assert estimates(ask("query", file, *QUERY, *way)) == EXPECTED


@pytest.mark.parametrize("declared, byte", [("UTF-8", b"\xe9"), ("US-ASCII", b"\xc3\xa9"), ("windows-1252", b"\x81")])
def test_invalid_bytes_are_an_error(tmp_path, declared, byte):
    file = write(tmp_path / "a.xml", f'<?xml version="1.0" encoding="{declared}"?>\n<r>\n'.encode() + byte + b" </r>")
    assert "a.xml:3: byte 0x" in run("describe", file, status=3).stderr


def test_folders_and_lists(tmp_path):
    for name, content in {"a.xml": XML, "sub/b.osm": XML, "x.dtd": b"<!ELEMENT r ANY>", "notes.txt": b"hi"}.items():
        write(tmp_path / "d" / name, content)
    assert "Passed over 2 files" in run("describe", tmp_path / "d").stderr
    listed = write(tmp_path / "list", f"\ufeff{tmp_path}/d/a.xml\r\n\r\n{tmp_path}/d/sub\r\n")
    assert estimates(ask("query", "--files-from", listed, *QUERY)) == {name: [4000] for name in NAMES}
    assert "named twice" in run("describe", tmp_path / "d", tmp_path / "d/sub/../a.xml", status=2).stderr
    assert "not a sketch" in run("sketch", "-o", tmp_path / "d/a.xml", tmp_path / "d/sub", status=2).stderr


def test_a_dtd_is_read_only_from_the_documents_folder_or_the_option(tmp_path):
    dtd = b'<!ENTITY e "caf&#233;"><!ATTLIST a n CDATA "&e;">'
    outside = write(tmp_path / "x.dtd", dtd)
    write(tmp_path / "d/x.dtd", dtd)
    (tmp_path / "d/link.dtd").symlink_to(outside)

    def document(system_id):
        return f'<!DOCTYPE r SYSTEM "{system_id}"><r><a/><a n="&e;"/></r>'.encode()
    assert estimates(ask("query", write(tmp_path / "d/a.xml", document("x.dtd")), *QUERY)) == {"café": [2]}
    archive = write(tmp_path / "a.tar", tar({"d/a.xml": document("x.dtd"), "d/x.dtd": dtd}))
    assert estimates(ask("query", archive, *QUERY)) == {"café": [2]}
    for elsewhere in ["../x.dtd", outside, "link.dtd", f"file://{outside}", "http://localhost/x.dtd"]:
        file = write(tmp_path / "d/a.xml", document(elsewhere))
        assert "undefined entity &e;: give the DTD" in run("query", file, *QUERY, status=3).stderr
        assert estimates(ask("query", file, *QUERY, "--dtd", outside)) == {"café": [2]}


def test_flaws_are_counted_once(tmp_path):
    file = write(tmp_path / "a.xml", '\n<?xml version="1.0"?><r>a & b &c\v</r><?xml version="1.0"?><r/>')
    notes = run("describe", file).stderr
    for part in ["1 XML declaration", "1 further document", "2 bare ampersands", "1 control character"]:
        assert notes.count(part) == 1


def test_an_error_in_a_later_piece_has_its_line(tmp_path):
    file = write(tmp_path / "a.xml", f"<r>\n{ROWS * 100}<a></b>{ROWS}</r>")
    assert "a.xml:600002: mismatched tag" in run("describe", file, "--threads", 2, status=3).stderr


@needs_mame
def test_the_mame_folder_equals_libxml2():
    truth = {}
    for file in MAME.glob("*.xml"):
        tree = etree.parse(str(file), etree.XMLParser(attribute_defaults=True))
        for supported in tree.xpath("//software/@supported"):
            truth.setdefault(supported, [0])[0] += 1
    for way in [[], ["--exact"]]:
        assert estimates(ask("query", MAME, "--base", "//software", "--by", "@supported", *way)) == truth


PARTS = {f"{name}.xml": b"<r>" + b"<a/>" * count + b"</r>" for name, count in [("a", 1), ("b", 10), ("c", 100)]}


def count_of(packed, *options):
    return estimates(ask("query", "-", "--base", "//a", *options, stdin=packed))[()][0]


def without_magic(packed):
    header = bytearray(packed[:148] + b" " * 8 + packed[156:257] + bytes(255))
    header[148:156] = b"%06o\0 " % sum(header)
    return bytes(header) + packed[512:]


def test_an_archive_that_lost_a_member_is_refused():
    whole = zipped(PARTS)
    second = whole.find(b"PK\3\4", 4)
    pax = tar({"x" * 120 + ".xml": b"\n" * 5000 + PARTS["a.xml"], "b.xml": PARTS["b.xml"]})
    for damaged in [tar(PARTS)[:1024], gzip.compress(tar(PARTS)[:2048]), pax[:512] + b"x" + pax[513:],
                    whole[:second] + b"XX" + whole[second + 2:], whole[:-22]]:
        assert "cannot read the archive" in run("describe", "-", stdin=damaged, status=3).stderr


def test_unusual_archives_are_read():
    assert count_of(tar({"BZh1.xml": PARTS["b.xml"]})) == 10
    assert count_of(without_magic(tar(PARTS))) == 111
    assert count_of(tar(PARTS) * 2) == 222
    assert count_of(zipped({"d/": b"", **PARTS}) + bytes(900_000)) == 111
    assert count_of(zipped({"ä.xml": PARTS["b.xml"]}).replace("ä".encode(), b"\xff\xfe")) == 10
    assert count_of(zipped({**PARTS, **{f"{i}/": b"" for i in range(66000)}})) == 111


def test_a_members_name_does_not_depend_on_the_locale(tmp_path):
    file = write(tmp_path / "a.zip", zipped({"ä.xml": PARTS["a.xml"]}))
    assert ask("describe", file, env={"LC_ALL": "C"})["shards"][0]["name"].endswith("a.zip/ä.xml")


def test_lack_of_memory_is_not_damage(tmp_path):
    xz = bytearray(lzma.compress(XML))
    xz[16] = 38  # a dictionary of 2 GiB
    xz[20:24] = zlib.crc32(xz[12:20]).to_bytes(4, "little")
    long = subprocess.run(["zstd", "-c", "--zstd=wlog=23"], input=XML, capture_output=True, check=True).stdout
    for packed in [bytes(xz), long[:5] + bytes([21 << 3]) + long[6:]]:
        done = run("describe", write(tmp_path / "a.xml", XML), write(tmp_path / "b", packed), "--keep-going",
                   "--threads", 1, status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2))
        assert "out of memory" in done.stderr


UNREAD = '<!ENTITY % iso SYSTEM "http://example.invalid/iso.ent">%iso;'
DEFAULT = '<!ENTITY e "5"><!ATTLIST a v CDATA "&e;">'


def sum_with(dtd, folder):
    write(folder / "a.dtd", dtd)
    return ["query", write(folder / "a.xml", '<!DOCTYPE r SYSTEM "a.dtd"><r><a/><a v="1"/></r>'), "--base", "//a",
            "--sum", "@v"]


@pytest.mark.parametrize("uses", ["", "%one;%two;", "<!ATTLIST a %one; w CDATA #IMPLIED>"])
def test_declarations_after_an_unread_part_count(tmp_path, uses):
    query = sum_with(UNREAD + uses + DEFAULT, tmp_path)
    assert estimates(ask(*query)) == estimates(ask(*query, "--dtd", tmp_path / "a.dtd")) == {(): [6]}


@pytest.mark.parametrize("uses", ["%one;", "<!ATTLIST a %one;>", '<!ENTITY % two "%one;">'])
def test_an_undefined_parameter_entity_is_an_error_unless_an_unread_part_may_have_it(tmp_path, uses):
    assert "undefined entity" in run(*sum_with(uses + DEFAULT, tmp_path), status=3).stderr
    run(*sum_with(UNREAD + uses + DEFAULT, tmp_path))


def test_a_dtd_may_expand_much_but_not_without_end(tmp_path):
    common = "".join(f" attribute{i} CDATA #IMPLIED" for i in range(200))
    sound = f'<!ENTITY % common "{common}">' + "".join(f"<!ATTLIST e{i} %common;>" for i in range(1600))
    assert estimates(ask(*sum_with(sound + DEFAULT, tmp_path))) == {(): [6]}
    bomb = f'<!ENTITY % e0 "{"ha" * 50}">' + "".join(f'<!ENTITY % e{i + 1} "{f"%e{i};" * 10}">' for i in range(11))
    assert "in the DTD a.dtd, line 1" in run(*sum_with(bomb, tmp_path), status=3).stderr
