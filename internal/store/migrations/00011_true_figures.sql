-- An operation's time leaves out the pauses before it was resumed.
ALTER TABLE operations ADD COLUMN worked DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE operations ADD COLUMN working_since BIGINT;
UPDATE operations SET working_since = started_at;

-- allowance is the part of a seeded age, in seconds, that was added for a daily load and never measured.
-- Of the ages stored so far, the seeded ones have no band and were not taken at the time of an operation.
ALTER TABLE measurements ADD COLUMN allowance BIGINT NOT NULL DEFAULT 0;
UPDATE measurements SET allowance = 86400
    WHERE band IN ('', 'null') AND file = ''
    AND check_id IN (SELECT id FROM checks WHERE rule = 'freshness')
    AND at NOT IN (SELECT as_of FROM operations WHERE as_of IS NOT NULL
        UNION SELECT started_at FROM operations WHERE started_at IS NOT NULL);
