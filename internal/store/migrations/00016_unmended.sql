-- It is true where a scan resolved a finding although its fault may still be there, as when the check was loosened.
ALTER TABLE anomaly_events ADD COLUMN unmended BOOLEAN NOT NULL DEFAULT FALSE;
