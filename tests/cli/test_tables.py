"""Other programs read the tables that we write, and find the values that went in."""
import csv
import datetime
import json
import math
import random
import subprocess

import pytest
from program import BUILD
from random_tables import MAKERS, Column, Item, random_column, random_table
from readers import duckdb_query, read_parquet, row_groups

LONGEST_EXACT_EXTREME = 64
# A seed, the rows of the table, those of one call to an encoder, and those of a chunk.
SHAPES = [(1, 1, 1, 1), (2, 40, 1, 1), (3, 700, 7, 30), (4, 1000, 64, 200), (5, 2000, 500, 10**9), (6, 1500, 33, 700),
          (7, 300, 17, 17), (8, 3000, 1000, 1000)]
each_shape = pytest.mark.parametrize("seed, size, batch_rows, chunk_rows", SHAPES)


def write_table(path, columns, batch_rows=1000, chunk_rows=10**9, verbatim=False):
    table = {"format": path.suffix[1:], "verbatim": verbatim, "batch_rows": batch_rows, "chunk_rows": chunk_rows,
             "columns": [{"name": column.name, "type": column.type, "is_list": column.is_list,
                          "rows": [[item.text for item in items] for items in column.rows]} for column in columns]}
    with path.open("wb") as file:
        subprocess.run([BUILD / "tests/write_table"], input=json.dumps(table).encode(), stdout=file, check=True)
    return path


def column_of(name, kind, values):
    return Column(name, kind, False, [[] if value is None else [Item(str(value), value)] for value in values])


def assert_same(found, expected):
    """By their spellings, since 0.0 == -0.0 and 1 == True; and one by one, since a diff of all would take minutes."""
    assert len(found) == len(expected)
    for number, (one, other) in enumerate(zip(found, expected)):
        assert repr(one) == repr(other), f"row {number}"


def assert_statistics(facts, column, rows):
    values = [item.value for items in rows for item in items if item.value is not None]
    assert facts["nulls"] == sum(max(1, len(items)) for items in rows) - len(values)
    least, greatest = min(values, default=None), max(values, default=None)
    if column.type != "text" or not values:
        assert (facts["least"], facts["greatest"]) == (least, greatest)
        return
    assert facts["least"] == least.encode()[:LONGEST_EXACT_EXTREME].decode(errors="ignore")
    if len(greatest.encode()) <= LONGEST_EXACT_EXTREME:
        assert facts["greatest"] == greatest
    else:
        assert facts["greatest"] > greatest and greatest.startswith(facts["greatest"][:-1])
        assert len(facts["greatest"].encode()) <= LONGEST_EXACT_EXTREME + 1


def assert_parquet(path, columns):
    """Gives the row groups."""
    table = read_parquet(path)
    assert table.types == {column.name: "list of " * column.is_list + column.type for column in columns}
    for column in columns:
        assert_same([row[column.name] for row in table.rows], column.values())
    groups = row_groups(path)
    begin = 0
    for group in groups:
        for facts, column in zip(group["columns"], columns, strict=True):
            assert_statistics(facts, column, column.rows[begin:begin + group["rows"]])
        begin += group["rows"]
    return groups


def from_json(value, kind):
    if isinstance(value, list):
        return [from_json(item, kind) for item in value]
    readers = {"date": datetime.date.fromisoformat, "timestamp": datetime.datetime.fromisoformat}
    return readers[kind](value) if value is not None and kind in readers else value


def read_csv(path, encoding):
    with path.open(newline="", encoding=encoding) as file:
        return list(csv.reader(file, strict=True))


@each_shape
def test_random_parquet(tmp_path, seed, size, batch_rows, chunk_rows):
    columns = random_table(seed, size)
    groups = assert_parquet(write_table(tmp_path / "t.parquet", columns, batch_rows, chunk_rows), columns)
    assert len(groups) == math.ceil(size / (math.ceil(chunk_rows / batch_rows) * batch_rows))


@each_shape
def test_random_json_lines(tmp_path, seed, size, batch_rows, chunk_rows):
    columns = random_table(seed, size)
    path = write_table(tmp_path / "t.jsonl", columns, batch_rows, chunk_rows)
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    for column in columns:
        assert_same([from_json(row[column.name], column.type) for row in rows], column.values())


@each_shape
def test_random_csv(tmp_path, seed, size, batch_rows, chunk_rows):
    columns = random_table(seed, size)
    header, *rows = read_csv(write_table(tmp_path / "t.csv", columns, batch_rows, chunk_rows, verbatim=True), "utf-8")
    assert header == [column.name for column in columns]
    for index, column in enumerate(columns):
        assert_same([row[index] for row in rows],
                    ["|".join("" if item.value is None else item.text for item in items) for items in column.rows])

    _, *guarded = read_csv(write_table(tmp_path / "t.csv", columns, batch_rows, chunk_rows), "utf-8-sig")
    for row, guarded_row in zip(rows, guarded, strict=True):
        for cell, guarded_cell in zip(row, guarded_row, strict=True):
            assert guarded_cell in (cell, "'" + cell)
            if guarded_cell.lstrip(" \t\r\n").startswith(tuple("=+-@")):
                float(guarded_cell)


def test_duckdb_guesses_the_types_of_text_formats(tmp_path):
    columns = [column_of("@id", "integer", [1, None]), column_of("price", "real", ["5", "2.5"]),
               column_of("day", "date", ["2024-02-29", None]), column_of("note", "text", ['é, "x"\ny', None])]
    for name in ("t.csv", "t.jsonl"):
        assert_same(duckdb_query(f"FROM '{write_table(tmp_path / name, columns)}'"),
                    [(1, 5.0, datetime.date(2024, 2, 29), 'é, "x"\ny'), (None, 2.5, None, None)])


def test_a_lone_null_is_a_row_of_csv(tmp_path):
    path = write_table(tmp_path / "t.csv", [column_of("a", "text", [None, "x", "", None])])
    assert read_csv(path, "utf-8") == [["a"], [""], ["x"], [""], [""]]
    assert duckdb_query(f"SELECT count(*) FROM read_csv('{path}', header = true)") == [(4,)]


def test_a_table_without_rows(tmp_path):
    columns = random_table(0, 0)
    assert read_csv(write_table(tmp_path / "t.csv", columns), "utf-8-sig") == [[column.name for column in columns]]
    assert write_table(tmp_path / "t.jsonl", columns).read_bytes() == b""
    assert assert_parquet(write_table(tmp_path / "t.parquet", columns), columns) == []


def test_dictionaries_give_way_to_plain_pages(tmp_path):
    size = 120_000
    rng = random.Random(1)
    columns = [column_of("few", "text", [f"country {rng.randrange(200)}" for _ in range(size)]),
               column_of("unique", "integer", [rng.getrandbits(60) for _ in range(size)]),
               column_of("too many", "text", [f"name {row // 2}" for row in range(size)]),
               column_of("late", "real", [None] * (size - 10) + [0.5] * 10),
               Column("lists", "integer", True, [[Item(str(n), n) for n in range(row, row + row % 4 * 9, 9)]
                                                 for row in range(0, 101 * size, 101)])]
    (group,) = assert_parquet(write_table(tmp_path / "t.parquet", columns), columns)
    few, unique, *_ = group["columns"]
    assert few["has_dictionary"] and few["raw_size"] < 1.1 * size
    assert unique["raw_size"] < 8.2 * size


def test_cells_larger_than_a_page(tmp_path):
    columns = [column_of("text", "text", ["a", "é" * 2_000_000, None, "b"]),
               Column("list", "integer", True, [[], [Item(str(n), n) for n in range(200_000)], [], [Item("1", 1)]])]
    assert_parquet(write_table(tmp_path / "t.parquet", columns), columns)


def test_a_wide_table_has_many_small_pages(tmp_path):
    rng = random.Random(1)
    size = 4500
    dense = [random_column(rng, f"{kind} {is_list}", kind, is_list, size)
             for kind in MAKERS for is_list in (False, True)]
    late = column_of("late", "text", [None] * (size - 1) + ["x"])
    empty = [Column(f"empty {number}", "text", False, [[]] * size) for number in range(2000)]
    path = write_table(tmp_path / "t.parquet", [*dense, late, *empty])
    rows = duckdb_query(f"SELECT COLUMNS('^[^e]') FROM '{path}'")
    for column, found in zip([*dense, late], zip(*rows), strict=True):
        assert_same(found, column.values())


def test_filters_that_skip_row_groups_lose_no_row(tmp_path):
    texts = sorted(f"{'x' * 62}{tail}{number}" for tail in ("a", "é", "zz", "\U0010ffff") for number in range(50))
    columns = [column_of("text", "text", texts), column_of("number", "integer", range(-100, 100))]
    path = write_table(tmp_path / "t.parquet", columns, batch_rows=10, chunk_rows=10)
    counts = [f"(SELECT count(*) FROM '{path}' WHERE text = '{texts[row]}' AND number = {row - 100})"
              for row in range(9, 200, 10)]
    assert duckdb_query("SELECT " + ", ".join(counts)) == [(1,) * 20]
