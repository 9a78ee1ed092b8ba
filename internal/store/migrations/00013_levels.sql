-- Each is 'warn' where a verdict broke only its check's warn level, and otherwise empty.
ALTER TABLE checks ADD COLUMN last_severity TEXT NOT NULL DEFAULT '';
ALTER TABLE check_results ADD COLUMN severity TEXT NOT NULL DEFAULT '';

-- detail is sealed. It holds a measurement's figure for each group, or its distribution.
ALTER TABLE measurements ADD COLUMN detail BYTEA;
