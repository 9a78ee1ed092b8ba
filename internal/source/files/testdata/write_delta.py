"""Writes Delta tables with the deltalake package. Beside each lies NAME.json, its rows as that package reads them."""
import datetime as dt, decimal, json, sys
import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

root = sys.argv[1]


def orders(first, count):
    ids = range(first, first + count)
    return pa.table({
        "id": pa.array(ids, pa.int64()),
        "zone": [["n", "s/e: 1%", None][i % 3] for i in ids],
        "day": [dt.date(2026, 1, 1 + i % 2) for i in ids],
        "amount": pa.array([decimal.Decimal(i) / 4 for i in ids], pa.decimal128(10, 2)),
        "ship": [{"city": f"c{i}", "tags": ["a", None]} if i % 4 else None for i in ids],
    })


def finish(name):
    with open(f"{root}/{name}.json", "w") as out:
        json.dump(DeltaTable(f"{root}/tables/{name}").to_pyarrow_table().to_pylist(), out, default=str)


path = f"{root}/tables/orders"
write_deltalake(path, orders(0, 12), partition_by=["zone", "day"])
write_deltalake(path, orders(12, 6), mode="append")
DeltaTable(path).delete("id = 4 OR id = 13")
DeltaTable(path).create_checkpoint()
DeltaTable(path).update(updates={"amount": "99.5"}, predicate="id = 6")
write_deltalake(path, orders(18, 3).append_column("note", pa.array(["x", "", None])), mode="append", schema_mode="merge")
DeltaTable(path).optimize.compact()
finish("orders")

path = f"{root}/tables/emptied"
write_deltalake(path, orders(0, 3))
DeltaTable(path).delete()
finish("emptied")
