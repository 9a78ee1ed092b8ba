package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/assay-dq/assay/internal/base/durable"
	"github.com/assay-dq/assay/internal/base/problem"
)

// Backup writes one snapshot of the state, of either engine, to a new SQLite file. Writers go on meanwhile.
// The file also holds key, unless that is empty.
func (s *Store) Backup(ctx context.Context, path, key string) error {
	if _, err := os.Lstat(path); err == nil {
		return problem.New(problem.Conflict, "%s exists already", path).WithCure("name a new file, or remove that one")
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".assay-backup-")
	if err != nil {
		return cannotBackUp(path, err)
	}
	defer os.RemoveAll(folder)
	snapshot := filepath.Join(folder, FileName)
	if err = s.snapshot(ctx, snapshot); err == nil && key != "" {
		err = addKey(ctx, snapshot, key)
	}
	if problem.Is(err, problem.Unavailable) && s.Ping(ctx) == nil { // so the fault is the copy's
		return cannotBackUp(path, errors.New("its disk is full, or refused it"))
	}
	if err != nil {
		return err
	}
	if err := durable.Rename(snapshot, path); err != nil {
		return cannotBackUp(path, err)
	}
	return nil
}

func (s *Store) snapshot(ctx context.Context, path string) error {
	if s.engine == SQLite {
		if err := createPrivate(path); err != nil {
			return fileProblem(path, err)
		}
		return s.exec(ctx, `VACUUM INTO ?`, path)
	}
	copied, err := openFile(ctx, path)
	if err != nil {
		return err
	}
	if err = s.CopyTo(ctx, copied); err == nil { // a backup is one file, with no log beside it
		err = copied.exec(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return errors.Join(err, copied.Close())
}

// keySetting holds the encryption key in a backup that was asked to include it. No state in use has it.
const keySetting = "backup_key"

func addKey(ctx context.Context, path, key string) error {
	backup, err := connectSQLite(path, false)
	if err != nil {
		return err
	}
	return errors.Join(backup.SetSetting(ctx, keySetting, key), backup.Close())
}

// TakeKey removes the encryption key from a backup that OpenBackup gave, and returns it. It is empty if there is none.
func (s *Store) TakeKey(ctx context.Context) (string, error) {
	return value[string](ctx, s.Queries, `DELETE FROM settings WHERE name = ? RETURNING value`, keySetting)
}

func cannotBackUp(path string, cause error) error {
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inner.Err
	}
	return problem.New(problem.Unavailable, "cannot write the backup %s: %w", path, cause).
		WithCure("name a file in a folder that you can write and that has free space")
}

// OpenBackup opens a copy of a backup, made in folder, once it has proved sound. The backup itself is not touched.
func OpenBackup(ctx context.Context, path, folder string) (*Store, error) {
	notBackup := problem.New(problem.Invalid, "%s is damaged, or is not a backup of Assay's", path).
		WithCure("name a file that `assay backup` wrote")
	copied := filepath.Join(folder, FileName)
	if err := copyFile(path, copied); err != nil {
		return nil, problem.New(problem.Invalid, "cannot read the backup: %w", err).
			WithCure("name a file that `assay backup` wrote")
	}
	s, err := connectSQLite(copied, false)
	if err != nil {
		return nil, err
	}
	s.where = path
	if version, err := s.version(ctx); err != nil || version == 0 || s.Verify(ctx) != nil {
		return nil, errors.Join(notBackup, s.Close())
	}
	if _, err := s.isBehind(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.where = copied
	return migrated(ctx, s)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// Verify reads all of a SQLite state, and gives an Unreadable problem if any of it is damaged.
func (s *Store) Verify(ctx context.Context) error {
	if s.engine != SQLite {
		return nil
	}
	verdict, err := value[string](ctx, s.Queries, `PRAGMA integrity_check(1)`)
	if err == nil && verdict != "ok" {
		return damaged(s.where, errors.New(verdict))
	}
	return err
}

// SetAside renames the SQLite state in home, with its log, so that a new one can take its place.
func SetAside(home, name string) error {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		err := os.Rename(filepath.Join(home, FileName+suffix), filepath.Join(home, name+suffix))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("set the damaged state aside: %w", err)
		}
	}
	return nil
}

// InUse reports whether the state holds a datastore or a user.
func (q *Queries) InUse(ctx context.Context) (bool, error) {
	const query = `SELECT EXISTS (SELECT 1 FROM datastores) OR EXISTS (SELECT 1 FROM users)
		OR EXISTS (SELECT 1 FROM alerts)`
	return value[bool](ctx, q, query)
}

// ChecksWithOpenFindings gives the ids of the checks that have any.
func (q *Queries) ChecksWithOpenFindings(ctx context.Context) ([]int64, error) {
	return all[int64](ctx, q, `SELECT DISTINCT check_id FROM findings WHERE status IN (?)`, OpenStatuses())
}

// ForgetSealed deletes all that is encrypted, and names the datastores that had credentials.
func (q *Queries) ForgetSealed(ctx context.Context) ([]string, error) {
	for _, statement := range []string{
		`DELETE FROM starting_points`, `DELETE FROM partials`, `DELETE FROM masked_checks`, `DELETE FROM masked_values`,
		`UPDATE findings SET sealed = NULL`,
	} {
		if err := q.exec(ctx, statement); err != nil {
			return nil, err
		}
	}
	return all[string](ctx, q, `UPDATE datastores SET secrets = NULL WHERE secrets IS NOT NULL RETURNING name`)
}

// PruneAnomalies deletes up to limit anomalies whose findings were all resolved or discarded before a time, and
// counts them. An invalid finding stays, since it is what keeps its problem quiet.
func (q *Queries) PruneAnomalies(ctx context.Context, before time.Time, limit int) (int, error) {
	closed := []AnomalyStatus{Resolved, Discarded}
	ids, err := all[int64](ctx, q, `SELECT id FROM anomalies WHERE status IN (?) AND last_seen < ? AND NOT EXISTS (
		SELECT 1 FROM findings f WHERE f.anomaly_id = anomalies.id AND (f.status NOT IN (?) OR f.status_at >= ?))
		LIMIT ?`,
		closed, before, closed, before, limit)
	if err != nil {
		return 0, err
	}
	if err := q.exec(ctx, `DELETE FROM findings WHERE anomaly_id IN (?)`, ids); err != nil {
		return 0, err
	}
	return len(ids), q.SettleAnomaly(ctx, ids...)
}

// PruneLogs deletes the schema history, audit entries and scores from before a time. The score that still held
// at that time stays.
func (q *Queries) PruneLogs(ctx context.Context, before time.Time) error {
	for _, statement := range []string{
		`DELETE FROM schema_changes WHERE at < ?`,
		`DELETE FROM audit_log WHERE at < ?`,
		`DELETE FROM scores WHERE EXISTS (SELECT 1 FROM scores later WHERE later.container_id = scores.container_id
			AND later.datastore_id = scores.datastore_id AND later.day > scores.day AND later.day < ?)`,
	} {
		if err := q.exec(ctx, statement, before); err != nil {
			return err
		}
	}
	return nil
}
