-- inherited says why a field of a view or a computed container is masked with what it reads.
ALTER TABLE fields ADD COLUMN inherited TEXT NOT NULL DEFAULT '';

-- The containers that a container's checks have read. A row outlives the container that was read, as its values do.
CREATE TABLE container_refs (
    container_id     BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    ref_datastore_id BIGINT NOT NULL,
    ref_container_id BIGINT NOT NULL,
    PRIMARY KEY (container_id, ref_datastore_id, ref_container_id)
);

-- What a check was before masking archived it, encrypted, so that unmasking brings it back.
CREATE TABLE masked_checks (
    check_id BIGINT PRIMARY KEY REFERENCES checks ON DELETE CASCADE,
    sealed   BYTEA NOT NULL
);

-- Keyed digests of the masked values that Assay has come across, by which it knows them in comments.
CREATE TABLE masked_values (
    container_id BIGINT NOT NULL REFERENCES containers ON DELETE CASCADE,
    digest       TEXT NOT NULL,
    PRIMARY KEY (container_id, digest)
);

INSERT INTO settings (name, value) SELECT 'purge_pending', 'yes' WHERE EXISTS (SELECT 1 FROM containers);
