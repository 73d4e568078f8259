"""The side of readers.py that runs where pyarrow and DuckDB are. It calls one function, and prints a pickle."""
import datetime
import pickle
import sys
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.parquet

OUR_TYPES = {"string": "text", "int64": "integer", "double": "real", "bool": "boolean", "date32[day]": "date",
             "timestamp[us, tz=UTC]": "timestamp"}
DUCKDB_TYPES = {"string": "VARCHAR", "int64": "BIGINT", "double": "DOUBLE", "bool": "BOOLEAN", "date32[day]": "DATE",
                "timestamp[us, tz=UTC]": "TIMESTAMP WITH TIME ZONE"}


def plain(value):
    """With no class that the caller's Python may lack, as those of time zones are."""
    if isinstance(value, (list, tuple)):
        return type(value)(map(plain, value))
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return value.astimezone(datetime.timezone.utc)
    return value


def connect():
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 2})
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    return connection


def type_name(arrow_type, names, list_form):
    if pyarrow.types.is_list(arrow_type):
        return list_form.format(names[str(arrow_type.value_type)])
    return names[str(arrow_type)]


def read_parquet(path):
    files = sorted(map(str, Path(path).glob("*.parquet"))) if Path(path).is_dir() else [path]
    table = pyarrow.concat_tables(pyarrow.parquet.ParquetFile(file).read() for file in files)
    table.validate(full=True)
    rows = list(zip(*(plain(column.to_pylist()) for column in table.columns)))

    relation = connect().read_parquet(files)
    assert list(map(str, relation.types)) == [type_name(field.type, DUCKDB_TYPES, "{}[]") for field in table.schema]
    for number, (of_arrow, of_duckdb) in enumerate(zip(rows, plain(relation.fetchall()), strict=True)):
        assert of_arrow == of_duckdb, f"row {number} is {of_arrow} to pyarrow, and {of_duckdb} to DuckDB"
    return ([dict(zip(table.column_names, row)) for row in rows],
            {field.name: type_name(field.type, OUR_TYPES, "list of {}") for field in table.schema})


def duckdb_query(sql):
    return plain(connect().execute(sql).fetchall())


def column_facts(column):
    statistics = column.statistics
    return {"nulls": statistics.null_count, "least": plain(statistics.min), "greatest": plain(statistics.max),
            "has_dictionary": column.has_dictionary_page, "raw_size": column.total_uncompressed_size}


def row_groups(path):
    metadata = pyarrow.parquet.read_metadata(path)
    return [{"rows": group.num_rows, "columns": [column_facts(group.column(i)) for i in range(group.num_columns)]}
            for group in map(metadata.row_group, range(metadata.num_row_groups))]


if __name__ == "__main__":
    function = {"read_parquet": read_parquet, "duckdb_query": duckdb_query, "row_groups": row_groups}[sys.argv[1]]
    pickle.dump(function(*sys.argv[2:]), sys.stdout.buffer, protocol=4)
