-- What a load_drift check remembers: its plan and progress, and each load with its verdict and packed figures.
CREATE TABLE load_histories (
    check_id BIGINT PRIMARY KEY REFERENCES checks ON DELETE CASCADE,
    history  TEXT NOT NULL
);

CREATE TABLE loads (
    check_id    BIGINT NOT NULL REFERENCES load_histories ON DELETE CASCADE,
    name        TEXT NOT NULL,
    sequence    BIGINT NOT NULL,
    measured_at BIGINT NOT NULL,
    summary     TEXT NOT NULL,
    figures     BYTEA NOT NULL,
    PRIMARY KEY (check_id, name)
);

ALTER TABLE containers ADD COLUMN load_settings TEXT NOT NULL DEFAULT '{}';

-- The load and segment in which a finding lies, and its severity where that is not its check's.
ALTER TABLE findings ADD COLUMN locus TEXT NOT NULL DEFAULT '{}';
ALTER TABLE findings ADD COLUMN severity TEXT NOT NULL DEFAULT '';
