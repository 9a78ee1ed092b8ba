-- reports says whether an alert is sent a datastore's periodic reports: 'no', 'also' or 'only'.
ALTER TABLE alerts ADD COLUMN reports TEXT NOT NULL DEFAULT 'no';
