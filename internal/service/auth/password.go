package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"github.com/assay-dq/assay/internal/base/problem"
)

// MinPasswordLength is the fewest characters that a password may have.
const MinPasswordLength = 10

// Argon2id's cost. A stored hash names it, in the PHC string format.
const (
	hashMemoryKiB = 19 * 1024
	hashPasses    = 2
	hashBytes     = 32
)

// hasher bounds how many hashes are worked out at once, and so the memory that a flood of sign-ins takes.
type hasher chan struct{}

func newHasher() hasher { return make(hasher, 4) }

// hash returns what is stored for a new password, or says why it will not do.
func (h hasher) hash(password string) (string, error) {
	if utf8.RuneCountInString(password) < MinPasswordLength {
		return "", problem.New(problem.Invalid, "the password is too short").
			WithCure("use at least %d characters", MinPasswordLength)
	}
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // never fails
	return h.encode(password, salt), nil
}

// matches takes as long for a user without a hash, so that timing does not tell which users exist.
func (h hasher) matches(password, stored string) bool {
	var salt []byte
	if parts := strings.Split(stored, "$"); len(parts) == 6 {
		salt, _ = base64.RawStdEncoding.DecodeString(parts[4]) // a damaged salt matches nothing
	}
	return subtle.ConstantTimeCompare([]byte(h.encode(password, salt)), []byte(stored)) == 1
}

func (h hasher) encode(password string, salt []byte) string {
	h <- struct{}{}
	defer func() { <-h }()
	key := argon2.IDKey([]byte(password), salt, hashPasses, hashMemoryKiB, 1, hashBytes)
	return fmt.Sprintf("$argon2id$v=%d$m=%d,t=%d,p=1$%s$%s", argon2.Version, hashMemoryKiB, hashPasses,
		base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key))
}
