"""Writes Avro files with fastavro."""
import datetime as dt, decimal, sys, uuid
import fastavro

root = sys.argv[1]


def logical(base, kind, **more):
    return {"type": base, "logicalType": kind, **more}


def write(name, fields, records, **options):
    schema = {"type": "record", "name": "Row", "namespace": "shop", "fields": [{"name": n, "type": t} for n, t in fields.items()]}
    with open(f"{root}/{name}.avro", "wb") as out:
        fastavro.writer(out, schema, records, **options)


at = dt.datetime(2026, 1, 31, 13, 5, 9, 500000)
utc = at.replace(tzinfo=dt.timezone.utc)
place = {"type": "record", "name": "Place", "fields": [{"name": "city", "type": "string"}]}
columns = {
    "big": ("long", 9007199254740993), "single": ("float", 1.1), "yes": ("boolean", True), "blank": ("string", ""), "raw": ("bytes", b"\xff"),
    "price": (logical("bytes", "decimal", precision=20, scale=2), decimal.Decimal("-123456789012345678.91")),
    "rate": (logical("fixed", "decimal", name="Rate", size=4, precision=5, scale=3), decimal.Decimal("1.250")),
    "day": (logical("int", "date"), at.date()), "clock": (logical("int", "time-millis"), at.time()),
    "millis": (logical("long", "timestamp-millis"), utc), "micros": (logical("long", "timestamp-micros"), utc),
    "local": (logical("long", "local-timestamp-micros"), at), "id": (logical("string", "uuid"), uuid.UUID(int=1)),
    "size": ({"type": "enum", "name": "Size", "symbols": ["S", "L"]}, "L"), "either": (["int", "string"], 7),
    "home": (place, {"city": "Oslo"}), "work": ("Place", {"city": "Rome"}),
    "list": ({"type": "array", "items": "int"}, [1, 2]), "map": ({"type": "map", "values": "long"}, {"b": 2, "a": 1}),
}
fields = {name: ["null", *t] if isinstance(t, list) else ["null", t] for name, (t, _) in columns.items()}
write("types", fields, [{name: value for name, (_, value) in columns.items()}, dict.fromkeys(columns)])
write("chain", {"n": "int", "next": ["null", "Row"]}, [{"n": 1, "next": {"n": 2, "next": None}}])
sides = [{"type": "record", "name": name, "fields": [{"name": "n", "type": ["null", "int"]}]} for name in ("Credit", "Debit")]
moves = [("shop.Credit", {"n": 5}), ("shop.Debit", {"n": 5}), "void", None]
write("moves", {"move": ["null", "string", *sides], "all": {"type": "array", "items": ["Credit", "Debit"]}, "last": ["null", "Debit"],
                "by": ["null", {"type": "map", "values": ["null", "int"]}], "next": ["null", "Row"]},
      [{"move": move, "all": [], "last": None, "by": None, "next": None} for move in moves] +
      [{"move": None, "all": moves[:2], "last": {"n": 1}, "by": {"int": 2}, "next": {"move": moves[1], "all": [], "last": {"n": 3}, "by": None, "next": None}}])
for i, codec in enumerate(["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]):
    write(f"events_{i}", {"n": "long" if i else "int"}, ({"n": n} for n in range(20000)), codec=codec)
write("events_9", {"n": "long", "added": "string"}, [{"n": 1, "added": "x"}])
