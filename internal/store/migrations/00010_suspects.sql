-- grade is 'suspect' for an inferred check whose failing rows are only unusual, and otherwise empty.
ALTER TABLE checks ADD COLUMN grade TEXT NOT NULL DEFAULT '';
