// Package secret seals and digests values under the workspace's key.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
)

// ErrWrongKey means that something was sealed under another key, or has been altered.
var ErrWrongKey = errors.New("it was encrypted with another key")

// Box encrypts and hashes with keys derived from one workspace key.
type Box struct {
	aead      cipher.AEAD
	digestKey []byte
}

// NewBox derives a Box from the workspace key.
func NewBox(key []byte) (*Box, error) {
	const size = 32
	derived, err := hkdf.Key(sha256.New, key, nil, "assay state", 2*size)
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	block, err := aes.NewCipher(derived[:size])
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	return &Box{aead: aead, digestKey: derived[size:]}, nil
}

// Seal encrypts plain. The same input gives a different output each time.
func (b *Box) Seal(plain []byte) []byte { return b.aead.Seal(nil, nil, plain, nil) }

// Open undoes Seal, or returns ErrWrongKey.
func (b *Box) Open(sealed []byte) ([]byte, error) {
	plain, err := b.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, ErrWrongKey
	}
	return plain, nil
}

// Digest is a keyed hash of parts, so that it cannot be reversed by guessing values.
func (b *Box) Digest(parts ...string) string {
	mac := hmac.New(sha256.New, b.digestKey)
	for _, part := range parts {
		mac.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		mac.Write([]byte(part))
	}
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
