package secret_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"

	"github.com/assay-dq/assay/internal/base/secret"
)

func newBox(t *testing.T, key string) *secret.Box {
	t.Helper()
	box, err := secret.NewBox([]byte(key))
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func TestWhatIsSealedOpensUnderTheSameKey(t *testing.T) {
	for _, plain := range [][]byte{nil, []byte("hunter2"), {0, 0xff, 0}, bytes.Repeat([]byte("long "), 100_000)} {
		opened, err := newBox(t, "a key").Open(newBox(t, "a key").Seal(plain))
		if err != nil || !bytes.Equal(opened, plain) {
			t.Errorf("%.20q came back as %.20q, %v", plain, opened, err)
		}
	}
}

func TestSealingHidesTheTextAndItsRepeats(t *testing.T) {
	box, plain := newBox(t, "a key"), []byte("the same password twice")
	first, second := box.Seal(plain), box.Seal(plain)
	if bytes.Contains(first, plain[:8]) {
		t.Errorf("%q shows the text", first)
	}
	if bytes.Equal(first, second) {
		t.Error("equal texts are sealed alike")
	}
}

func TestAnotherKeyAndEveryAlterationAreRefused(t *testing.T) {
	box := newBox(t, "a key")
	sealed := box.Seal([]byte("hunter2"))
	forgeries := [][]byte{newBox(t, "another key").Seal([]byte("hunter2")), append(bytes.Clone(sealed), 0)}
	for i := range sealed {
		flipped := bytes.Clone(sealed)
		flipped[i] ^= 1
		forgeries = append(forgeries, flipped, sealed[:i])
	}
	for _, forgery := range forgeries {
		if opened, err := box.Open(forgery); !errors.Is(err, secret.ErrWrongKey) || opened != nil {
			t.Errorf("%x opened as %q, %v", forgery, opened, err)
		}
	}
}

func TestDigestsDependOnTheKeyAndOnEachPart(t *testing.T) {
	box := newBox(t, "a key")
	if box.Digest("a", "b") != newBox(t, "a key").Digest("a", "b") {
		t.Error("one key gives two digests")
	}
	if box.Digest("a", "b") == newBox(t, "another key").Digest("a", "b") {
		t.Error("two keys give one digest")
	}
	seen := map[string][]string{}
	for _, parts := range [][]string{{}, {""}, {"", ""}, {"ab"}, {"a", "b"}, {"b", "a"}, {"ab", ""}, {"", "ab"}, {"a\x00b"}, {"A", "b"}} {
		digest := box.Digest(parts...)
		if other, taken := seen[digest]; taken {
			t.Errorf("%q and %q share a digest", parts, other)
		}
		seen[digest] = parts
	}
}

// States hold sealed values and digests, so neither format may change. These two were computed apart from this
// package, with HKDF-SHA256, AES-256-GCM and HMAC-SHA256.
func TestTheStoredFormatsAreFixed(t *testing.T) {
	box := newBox(t, "a key")
	if got, want := box.Digest("orders", "17"), "72e172930600e2a698d3561fc3eff7bb"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
	sealed, err := hex.DecodeString("8de0db058b5b28cc378af17d568f985e3ea77a3ea45fa9b169c84635b835676dfdad1b")
	if err != nil {
		t.Fatal(err)
	}
	if opened, err := box.Open(sealed); err != nil || string(opened) != "hunter2" {
		t.Errorf("it opened as %q, %v", opened, err)
	}
}
