-- What accepting an anomaly changed in one check, so that it can be undone.
CREATE TABLE acceptances (
    id          BIGSERIAL PRIMARY KEY,
    anomaly_id  BIGINT NOT NULL REFERENCES anomalies ON DELETE CASCADE,
    check_id    BIGINT NOT NULL REFERENCES checks ON DELETE CASCADE,
    at          BIGINT NOT NULL,
    spec_before TEXT NOT NULL,
    spec_after  TEXT NOT NULL,
    added       TEXT NOT NULL,
    evidence    TEXT NOT NULL,
    series      TEXT NOT NULL,
    figure_at   BIGINT,
    closed      TEXT NOT NULL
);
CREATE INDEX acceptances_by_anomaly ON acceptances (anomaly_id, id);
CREATE INDEX acceptances_by_check ON acceptances (check_id, id);
