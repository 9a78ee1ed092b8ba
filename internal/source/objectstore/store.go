package objectstore

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

const pageSize = 1000

// store is the files.Storage of a prefix in a bucket.
type store struct {
	provider
	settings source.Settings
	objects  objectClient
	cache    *cache

	mu sync.Mutex
	// changed holds the files that were no longer as listed when they were fetched.
	changed map[string]bool
}

func (s *store) folder() string {
	return strings.TrimPrefix(s.settings[prefixSetting]+"/", "/")
}

// singleMark begins the tag of a file that is the prefix itself, rather than below it.
const singleMark = "="

func (s *store) key(file schema.File) string {
	if strings.HasPrefix(file.Tag, singleMark) {
		return s.settings[prefixSetting]
	}
	return s.folder() + file.Path
}

func (s *store) List(ctx context.Context) (files.Listing, error) {
	prefix := s.settings[prefixSetting]
	whole := path.Join(s.settings[bucketSetting], prefix)
	listing := files.Listing{Root: path.Base(whole)}
	for file, err := range s.listObjects(ctx, s.folder(), pageSize) {
		if err != nil {
			return files.Listing{}, s.explain(ctx, err)
		}
		name := strings.TrimPrefix(file.Path, s.folder())
		if name != "" && !strings.HasSuffix(name, "/") &&
			!slices.ContainsFunc(strings.Split(name, "/"), pattern.IsIgnored) {
			file.Path = name
			listing.Files = append(listing.Files, file)
		}
	}
	if len(listing.Files) > 0 || prefix == "" {
		return listing, nil
	}
	for file, err := range s.listObjects(ctx, prefix, 1) {
		if err != nil {
			return files.Listing{}, s.explain(ctx, err)
		}
		if file.Path != prefix { // an object of that very name would come first
			break
		}
		file.Path, file.Tag = path.Base(prefix), singleMark+file.Tag
		return files.Listing{Root: path.Base(path.Dir(whole)), Files: []schema.File{file}, Single: true}, nil
	}
	return listing, nil
}

// version names one content of one object among those of all stores.
func (s *store) version(file schema.File) string {
	bucket := s.settings.With(nil)
	delete(bucket, prefixSetting)
	return fmt.Sprint(s.describe(bucket), "\x00", s.key(file), "\x00",
		file.Size, file.Modified.UnixNano(), strings.TrimPrefix(file.Tag, singleMark))
}

func (s *store) Claim() files.Claim { return s.cache.newClaim(s.version) }

func (s *store) Fetch(ctx context.Context, file schema.File) (string, error) {
	return s.cache.get(s.version(file), func(into io.Writer) (bool, error) {
		err := s.copyRange(ctx, into, file, 0, -1)
		return s.Unchanged(file), err
	})
}

// Footer makes a Parquet file of the footer alone, which is all that describing it takes.
func (s *store) Footer(ctx context.Context, file schema.File) (string, error) {
	const magic, tailBytes = "PAR1", 8
	return s.cache.get(s.version(file)+"\x00footer", func(into io.Writer) (bool, error) {
		if file.Size < tailBytes {
			return false, nil
		}
		var tail strings.Builder
		if err := s.copyRange(ctx, &tail, file, file.Size-tailBytes, tailBytes); err != nil || tail.Len() < tailBytes {
			return false, err
		}
		length := int64(binary.LittleEndian.Uint32([]byte(tail.String())))
		_, err := io.WriteString(into, magic)
		if err == nil && strings.HasSuffix(tail.String(), magic) && length > 0 && length <= file.Size-tailBytes {
			err = s.copyRange(ctx, into, file, file.Size-tailBytes-length, length)
		}
		if err == nil {
			_, err = io.WriteString(into, tail.String())
		}
		return s.Unchanged(file), err
	})
}

func (s *store) copyRange(ctx context.Context, into io.Writer, file schema.File, offset, length int64) error {
	object, err := s.objects.readRange(ctx, s.key(file), offset, length)
	if err != nil {
		return s.explainObject(ctx, err)
	}
	defer object.Close()
	if object.size != file.Size || object.modified.Unix() > file.Modified.Unix()+1 { // headers hold whole seconds
		s.mu.Lock()
		s.changed[file.Path] = true
		s.mu.Unlock()
	}
	if _, err := io.Copy(into, object); err != nil {
		return s.explain(ctx, err)
	}
	return nil
}

func (s *store) Unchanged(file schema.File) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.changed[file.Path]
}

func (*store) Settled(file schema.File) bool { return strings.TrimPrefix(file.Tag, singleMark) != "" }

func (s *store) Roots() []string { return []string{s.cache.inUse.Dir} }

func (s *store) Close() error { return s.cache.close() }

// explainObject keeps what is wrong with one object from failing the others.
func (s *store) explainObject(ctx context.Context, err error) error {
	switch status, code := s.answer(err); {
	case status == http.StatusNotFound, status == http.StatusRequestedRangeNotSatisfiable:
		return problem.New(problem.Unreadable, "it was removed or replaced after it was listed").
			WithCure("run again once its writer has finished")
	case code == "InvalidObjectState", code == "BlobArchived":
		return problem.New(problem.Unreadable, "it is archived").WithCure("restore it, or leave it out with a glob")
	case status == http.StatusForbidden && !isSignInCode(code):
		return problem.New(problem.Unreadable, "reading it is not allowed").WithCure("grant %s", s.right)
	}
	return s.explain(ctx, err)
}

func isSignInCode(code string) bool {
	return slices.Contains([]string{
		"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken", "TokenRefreshRequired",
		"AuthenticationFailed", "InvalidAuthenticationInfo", "NoAuthenticationInformation",
		"invalid_grant", "invalid_client",
	}, code)
}

// explain words an error without the libraries' own text where that may hold a signed URL.
func (s *store) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if known, ok := errors.AsType[*problem.Error](err); ok {
		return known
	}
	target := s.describe(s.settings)
	status, code := s.answer(err)
	answer := strings.TrimSpace(fmt.Sprint(status, " ", code))
	switch {
	case status == http.StatusUnauthorized, isSignInCode(code):
		return problem.New(problem.Unauthenticated, "%s refused the credentials (%s)", target, answer).
			WithCure("%s", s.signIn)
	case status == http.StatusForbidden:
		return problem.New(problem.Forbidden, "reading %s is not allowed (%s)", target, answer).
			WithCure("check the credentials, and grant them %s", s.right)
	case status == http.StatusNotFound:
		return problem.New(problem.NotFound, "there is no bucket or container %q", s.settings[bucketSetting]).
			WithCure("check its name in %s", target)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return problem.New(problem.Transient,
			"%s is limiting requests or is unwell (%s), after %d tries", target, answer, attempts).
			WithCure("run again later")
	case status != 0:
		return problem.New(problem.Unavailable, "%s refused a request (%s)", target, answer).
			WithCure("check the endpoint and the other settings")
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return problem.New(problem.Timeout, "%s does not answer", target).WithCure("check the endpoint and the network")
	}
	cause, _, _ := strings.Cut(source.Redact(s.Scrub(err.Error(), s.settings)), "\n")
	return problem.New(problem.Unavailable, "cannot reach %s: %s", target, cause).
		WithCure("check the endpoint and the network")
}

func noCredentials(title, cause, cure string) error {
	return problem.New(problem.Unauthenticated, "cannot sign in to %s: %s", title, cause).WithCure("%s", cure)
}
