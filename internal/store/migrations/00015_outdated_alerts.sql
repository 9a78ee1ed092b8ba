-- It is 1 from the removal of something that the alert may have been told of, until that has been followed up.
ALTER TABLE alert_memories ADD COLUMN outdated BIGINT NOT NULL DEFAULT 0;
