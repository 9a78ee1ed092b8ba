"""Writes Iceberg tables with pyiceberg. NAME.json has a table's rows as pyiceberg reads them, and NAME.txt its metadata file."""
import datetime as dt, decimal, json, sys
import pyarrow as pa, pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.types import LongType, StringType

root = sys.argv[1]
catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{root}/tables")
catalog.create_namespace("shop")


def orders(first, count):
    ids = range(first, first + count)
    return pa.table({
        "id": pa.array(ids, pa.int32()),
        "zone": [["n", "s/e: 1%", None][i % 3] for i in ids],
        "day": [dt.date(2026, 1, 1 + i % 2) for i in ids],
        "amount": pa.array([decimal.Decimal(i) / 4 for i in ids], pa.decimal128(10, 2)),
        "note": [f"old {i}" for i in ids],
        "ship": [{"city": f"c{i}", "parcels": [{"kg": i}]} if i % 4 else None for i in ids],
    })


def finish(name, table):
    with open(f"{root}/{name}.json", "w") as out:
        json.dump(table.scan().to_arrow().to_pylist(), out, default=str)
    with open(f"{root}/{name}.txt", "w") as out:
        out.write(table.metadata_location.removeprefix("file://"))


for name, version in ("orders", "2"), ("first_format", "1"):
    table = catalog.create_table(f"shop.{name}", orders(0, 2).schema, properties={"format-version": version})
    table.append(orders(0, 6))
    with table.update_spec() as spec:
        spec.add_identity("zone")
        spec.add_identity("day")
    table.append(orders(6, 9))
    table.delete("id = 4 or id = 13")
    with table.update_schema() as change:
        change.delete_column("note")
        change.rename_column("amount", "total")
        change.rename_column("ship.parcels.element.kg", "weight")
        change.update_column("id", LongType())
    with table.update_schema() as change:
        change.add_column("note", StringType())
    finish(name, table)

# A file that was written without field ids is read by the table's name mapping.
table = catalog.create_table("shop.adopted", orders(0, 2).schema)
pq.write_table(orders(0, 5), f"{root}/tables/shop/adopted/plain.parquet")
table.add_files([f"file://{root}/tables/shop/adopted/plain.parquet"])
with table.update_schema() as change:
    change.rename_column("note", "remark")
finish("adopted", table)

finish("unwritten", catalog.create_table("shop.unwritten", orders(0, 2).schema))
