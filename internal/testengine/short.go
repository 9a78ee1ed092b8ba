package testengine

import (
	"errors"
	"testing"
)

var errShort = errors.New("-short uses no server and no browser")

// refuseIfShort gives errShort under go test -short. Every way to a server or the browser asks it first, so no
// test needs to know the flag.
func refuseIfShort() error {
	if testing.Testing() && testing.Short() {
		return errShort
	}
	return nil
}
