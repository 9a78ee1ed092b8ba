package files

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

// maxUnpackedBytes bounds what the data files of one archive take in the temporary folder.
const maxUnpackedBytes = 20_000_000_000

// unzipping is a Storage that also fetches the members of zip archives, which have paths such as a.zip/b.csv.
type unzipping struct {
	Storage
	datastore *datastore
	// directories holds the members of each archive that was opened, by the archive's path and stamp.
	directories sync.Map
}

// memberMark begins the part of a member's tag that leads back to its archive.
const memberMark = "#zip:"

func memberOf(archive schema.File, name string, entry *zip.File) schema.File {
	member := archive
	member.Path, member.Size = archive.Path+"/"+name, int64(entry.UncompressedSize64)
	member.Tag += fmt.Sprintf("%s%d:%d", memberMark, archive.Size, len(archive.Path))
	return member
}

// archiveOf undoes memberOf. Any other file is given as it is, with no name.
func archiveOf(file schema.File) (archive schema.File, name string) {
	tag, rest, isMember := strings.Cut(file.Tag, memberMark)
	if !isMember {
		return file, ""
	}
	archive, end := file, 0
	if _, err := fmt.Sscanf(rest, "%d:%d", &archive.Size, &end); err != nil || end >= len(file.Path) {
		return file, ""
	}
	archive.Path, archive.Tag = file.Path[:end], tag
	return archive, file.Path[end+1:]
}

// inStorage gives the file that the storage itself has: a member's archive, or any other file as it is.
func inStorage(file schema.File) schema.File {
	archive, _ := archiveOf(file)
	return archive
}

func isMember(file schema.File) bool { return strings.Contains(file.Tag, memberMark) }

// expand puts each archive's members in its place.
// One that cannot be opened or holds no data file stays, to be reported.
func (z *unzipping) expand(ctx context.Context, files []schema.File, known []schema.Container) ([]schema.File, error) {
	if !slices.ContainsFunc(files, func(file schema.File) bool { return pattern.IsArchive(file.Path) }) {
		return files, nil
	}
	earlier := z.knownMembers(known)
	var expanded []schema.File
	for _, file := range files {
		members := earlier[file.Path+stampOf(file)]
		if members == nil && pattern.IsArchive(file.Path) {
			err := z.datastore.holding(ctx, []schema.File{file}, func() error {
				_, entries, err := z.open(ctx, file)
				for name, entry := range entries {
					members = append(members, memberOf(file, name, entry))
				}
				return err
			})
			if err != nil && !problem.Is(err, problem.Unreadable) {
				return nil, err
			}
		}
		if expanded = append(expanded, members...); members == nil {
			expanded = append(expanded, file)
		}
	}
	return expanded, nil
}

// knownMembers gives the members of the archives of the last listing, where opening one would mean fetching it again.
func (z *unzipping) knownMembers(known []schema.Container) map[string][]schema.File {
	if _, isLocal := z.Storage.(*folder); isLocal {
		return nil
	}
	members, seen := map[string][]schema.File{}, map[string]bool{}
	for _, c := range known {
		for _, file := range c.Files {
			archive, name := archiveOf(file)
			if key := archive.Path + stampOf(archive); name != "" && !seen[key+name] {
				members[key], seen[key+name] = append(members[key], file), true
			}
		}
	}
	return members
}

// open gives an archive's local path, and its data files by name.
func (z *unzipping) open(ctx context.Context, archive schema.File) (string, map[string]*zip.File, error) {
	local, err := z.Storage.Fetch(ctx, archive)
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(local)
	if err != nil {
		return "", nil, fileError(err)
	}
	key := local + stampOf(fileOf(local, info))
	if entries, ok := z.directories.Load(key); ok {
		return local, entries.(map[string]*zip.File), nil
	}
	reader, err := zip.NewReader(reopening(local), info.Size())
	if err != nil {
		return "", nil, zipError(err)
	}
	entries, err := dataEntries(reader)
	if err == nil {
		z.directories.Store(key, entries)
	}
	return local, entries, err
}

func dataEntries(reader *zip.Reader) (map[string]*zip.File, error) {
	entries, room := map[string]*zip.File{}, uint64(maxUnpackedBytes)
	for _, entry := range reader.File {
		name := pattern.Escape(path.Clean("/" + strings.ReplaceAll(entry.Name, `\`, "/"))[1:])
		mayBeData := pattern.IsData(name) || pattern.IsStray(name)
		if !entry.Mode().IsRegular() || !mayBeData || slices.ContainsFunc(strings.Split(name, "/"), pattern.IsIgnored) {
			continue
		}
		switch {
		case entries[name] != nil:
			return nil, problem.New(problem.Unreadable, "it holds two files of one name").
				WithCure("unpack it, and keep the right one")
		case entry.UncompressedSize64 > room:
			return nil, problem.New(problem.Unreadable,
				"unpacked, it is larger than the limit of %d GB", maxUnpackedBytes/1_000_000_000).
				WithCure("unpack it first")
		}
		entries[name], room = entry, room-entry.UncompressedSize64
	}
	if !slices.ContainsFunc(slices.Collect(maps.Keys(entries)), pattern.IsData) {
		return nil, problem.New(problem.Unreadable, "it holds no data file").
			WithCure("leave it out, with --exclude or a container's glob")
	}
	return entries, nil
}

// reopening reads a file without keeping it open, since a datastore may have more archives than a process has handles.
type reopening string

func (path reopening) ReadAt(into []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(into, offset)
}

func zipError(err error) error {
	if err == nil || problem.CodeOf(err) != problem.Internal {
		return err
	}
	return problem.New(problem.Unreadable, "it is not a sound zip archive: %w", bareError(err)).
		WithCure("copy it again, or unpack it first")
}

func (z *unzipping) Fetch(ctx context.Context, file schema.File) (string, error) {
	archive, name := archiveOf(file)
	if name == "" {
		return z.Storage.Fetch(ctx, file)
	}
	local, entries, err := z.open(ctx, archive)
	const encrypted = 1
	switch entry := entries[name]; {
	case err != nil:
		return "", err
	case entry == nil:
		return "", problem.New(problem.Unreadable, "its archive was replaced after it was listed").WithCure("run again")
	case entry.Flags&encrypted != 0:
		return "", problem.New(problem.Unreadable, "it is encrypted").WithCure("unpack it first")
	}
	return z.datastore.temporaryCopy(ctx, local, name, func(out io.Writer) error {
		content, err := entries[name].Open()
		if err != nil {
			return zipError(err)
		}
		defer content.Close()
		_, err = io.Copy(out, content)
		return zipError(err)
	})
}

func (z *unzipping) Footer(ctx context.Context, file schema.File) (string, error) {
	if isMember(file) {
		return z.Fetch(ctx, file)
	}
	return z.Storage.Footer(ctx, file)
}

func (z *unzipping) Unchanged(file schema.File) bool { return z.Storage.Unchanged(inStorage(file)) }

func (z *unzipping) Settled(file schema.File) bool { return z.Storage.Settled(inStorage(file)) }

func (z *unzipping) Claim() Claim { return archiveClaim{z.Storage.Claim()} }

// archiveClaim claims the archives of members.
type archiveClaim struct{ Claim }

func (c archiveClaim) Add(files []schema.File) { c.Claim.Add(lists.Map(files, inStorage)) }

// blameArchives says why each archive that is listed in place of its members could not be opened.
func (in *inspection) blameArchives(ctx context.Context) error {
	for _, file := range in.container.Files {
		if !pattern.IsArchive(file.Path) {
			continue
		}
		var err error = problem.New(problem.Unreadable, "it is an archive within an archive").
			WithCure("unpack the outer one")
		if !isMember(file) {
			err = in.holding(ctx, []schema.File{file}, func() error {
				_, _, err := in.storage.open(ctx, file)
				return err
			})
		}
		if err := in.blame(ctx, file, err); err != nil {
			return err
		}
	}
	return nil
}
