-- The results of a scan that say nothing new are packed into its unit, and are not rows of check_results.
-- A result set is the checks that had such results together. baseline holds the first of those results, compressed.
CREATE TABLE result_sets (
    id           BIGSERIAL PRIMARY KEY,
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    digest       TEXT NOT NULL,
    baseline     BYTEA NOT NULL,
    UNIQUE (container_id, digest)
);

CREATE TABLE result_set_checks (
    result_set_id BIGINT NOT NULL REFERENCES result_sets ON DELETE CASCADE,
    check_id      BIGINT NOT NULL REFERENCES checks ON DELETE CASCADE,
    outcome       TEXT NOT NULL,
    PRIMARY KEY (result_set_id, check_id)
);
CREATE INDEX result_set_checks_by_check ON result_set_checks (check_id);

-- result_delta says how the unit's results differ from its set's baseline, and judged_at is their time.
ALTER TABLE units ADD COLUMN result_set_id BIGINT;
ALTER TABLE units ADD COLUMN result_delta BYTEA;
ALTER TABLE units ADD COLUMN judged_at BIGINT;
