-- What a dbt manifest says of a container. descriptions holds those that it gave, by field, so that a later import
-- can tell them from a person's.
CREATE TABLE dbt_models (
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    datastore_id BIGINT NOT NULL,
    project      TEXT NOT NULL,
    lineage      TEXT NOT NULL,
    descriptions TEXT NOT NULL,
    PRIMARY KEY (container_id, project)
);
CREATE INDEX dbt_models_by_datastore ON dbt_models (datastore_id);
CREATE INDEX containers_by_kind ON containers (kind, datastore_id);

-- An owner is that of the narrowest thing that its row names. source is the checks file or dbt project that gave it.
CREATE TABLE owners (
    datastore_id BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id BIGINT REFERENCES containers ON DELETE CASCADE,
    check_id     BIGINT REFERENCES checks ON DELETE CASCADE,
    name         TEXT NOT NULL,
    source       TEXT NOT NULL
);
CREATE INDEX owners_by_datastore ON owners (datastore_id, container_id);
CREATE INDEX owners_by_container ON owners (container_id);
CREATE INDEX owners_by_check ON owners (check_id);

-- container_id and check_id are those of the cause. changed means that the incident has yet to be described again
-- and told to the alerts.
CREATE TABLE incidents (
    id              BIGSERIAL PRIMARY KEY,
    datastore_id    BIGINT NOT NULL REFERENCES datastores ON DELETE CASCADE,
    container_id    BIGINT NOT NULL,
    check_id        BIGINT NOT NULL,
    anomaly_id      BIGINT NOT NULL,
    status          TEXT NOT NULL,
    is_open         BOOLEAN NOT NULL,
    severity        TEXT NOT NULL,
    summary         TEXT NOT NULL,
    owner           TEXT NOT NULL,
    assignee        TEXT NOT NULL,
    acknowledged    BOOLEAN NOT NULL,
    mended          BOOLEAN NOT NULL,
    arranged        BOOLEAN NOT NULL,
    changed         BOOLEAN NOT NULL,
    merged_into     BIGINT,
    snoozed_until   BIGINT,
    opened_at       BIGINT NOT NULL,
    last_seen       BIGINT NOT NULL,
    closed_at       BIGINT
);
CREATE INDEX incidents_by_openness ON incidents (is_open, id);
CREATE INDEX incidents_by_datastore ON incidents (datastore_id, is_open, id);
CREATE INDEX incidents_by_container ON incidents (container_id, is_open, id);
CREATE INDEX incidents_by_owner ON incidents (owner, is_open, id);
CREATE INDEX incidents_by_severity ON incidents (severity, is_open, id);
CREATE INDEX incidents_by_status ON incidents (status, id);
CREATE INDEX incidents_snoozed ON incidents (snoozed_until) WHERE snoozed_until IS NOT NULL;
CREATE INDEX incidents_by_closing ON incidents (datastore_id, closed_at);
CREATE INDEX incidents_changed ON incidents (datastore_id) WHERE changed;
CREATE INDEX incidents_merged ON incidents (merged_into) WHERE merged_into IS NOT NULL;

-- incident_id is NULL from when a scan opens or reactivates an anomaly until the scan ends.
ALTER TABLE anomalies ADD COLUMN incident_id BIGINT;
CREATE INDEX anomalies_by_incident ON anomalies (incident_id, is_open, datastore_id);

-- Every anomaly that an incident holds or held: one that returns after its incident was mended joins a new one.
-- Its fault arose after the scan prior_scan, and was seen by first_scan.
CREATE TABLE incident_members (
    incident_id  BIGINT NOT NULL REFERENCES incidents ON DELETE CASCADE,
    anomaly_id   BIGINT NOT NULL REFERENCES anomalies ON DELETE CASCADE,
    container_id BIGINT NOT NULL,
    since        BIGINT NOT NULL,
    first_scan   BIGINT NOT NULL,
    prior_scan   BIGINT NOT NULL,
    PRIMARY KEY (incident_id, anomaly_id)
);
CREATE INDEX incident_members_by_anomaly ON incident_members (anomaly_id);
CREATE INDEX incident_members_by_container ON incident_members (container_id, incident_id);

CREATE TABLE incident_events (
    id          BIGSERIAL PRIMARY KEY,
    incident_id BIGINT NOT NULL REFERENCES incidents ON DELETE CASCADE,
    at          BIGINT NOT NULL,
    actor       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    text        TEXT NOT NULL
);
CREATE INDEX incident_events_by_incident ON incident_events (incident_id, id);

ALTER TABLE alerts ADD COLUMN owners TEXT NOT NULL DEFAULT '[]';

-- A message about what a person did to an incident has no operation. SQLite cannot drop NOT NULL, so the table is
-- made again.
ALTER TABLE deliveries RENAME TO deliveries_of_operations;
CREATE TABLE deliveries (
    id           BIGSERIAL PRIMARY KEY,
    alert_id     BIGINT NOT NULL REFERENCES alerts ON DELETE CASCADE,
    operation_id BIGINT REFERENCES operations ON DELETE CASCADE,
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
    FROM deliveries_of_operations ORDER BY id;
DROP TABLE deliveries_of_operations;
CREATE INDEX deliveries_by_status ON deliveries (status, alert_id, id);
CREATE INDEX deliveries_by_operation ON deliveries (operation_id);

INSERT INTO settings (name, value) SELECT 'incidents_pending', 'yes' WHERE EXISTS (SELECT 1 FROM anomalies);
