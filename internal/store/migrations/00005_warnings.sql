-- warned counts the failed checks of severity warn, which failed leaves out.
ALTER TABLE operations ADD COLUMN warned BIGINT NOT NULL DEFAULT 0;

-- An operation that is resumed has several messages for one alert. SQLite cannot drop the constraint that
-- allowed only one, so the table is made again.
ALTER TABLE deliveries RENAME TO former_deliveries;
CREATE TABLE deliveries (
    id           BIGSERIAL PRIMARY KEY,
    alert_id     BIGINT NOT NULL REFERENCES alerts ON DELETE CASCADE,
    operation_id BIGINT NOT NULL REFERENCES operations ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL,
    message      TEXT NOT NULL,
    status       TEXT NOT NULL,
    tries        BIGINT NOT NULL,
    error        TEXT NOT NULL,
    next_try     BIGINT,
    sent_at      BIGINT
);
INSERT INTO deliveries (alert_id, operation_id, datastore_id, message, status, tries, error, next_try, sent_at)
    SELECT alert_id, operation_id, datastore_id, message, status, tries, error, next_try, sent_at
    FROM former_deliveries ORDER BY id;
DROP TABLE former_deliveries;
CREATE INDEX deliveries_by_status ON deliveries (status, alert_id, id);
CREATE INDEX deliveries_by_operation ON deliveries (operation_id);
