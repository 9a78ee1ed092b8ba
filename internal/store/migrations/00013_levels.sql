-- Each is 'warn' where a verdict broke only its check's warn level, and otherwise empty.
ALTER TABLE checks ADD COLUMN last_severity TEXT NOT NULL DEFAULT '';
ALTER TABLE check_results ADD COLUMN severity TEXT NOT NULL DEFAULT '';
