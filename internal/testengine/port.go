package testengine

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// These ports lie below the range from which Linux and macOS serve a listener on port 0 or an outgoing connection.
const firstPort, portCount = 20000, 10000

// reservations keeps the sockets that reserve ports from the garbage collector, which would close them.
var reservations sync.Map

// FreePort returns a loopback port on which nothing listens, and which no other test gets while this process lives.
// A server may take a minute to bind its port, and tests in other processes open many in that time.
func FreePort() (port int, err error) {
	const tries = 100
	for range tries {
		port = firstPort + rand.IntN(portCount)
		if err = reserve(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

// reserve holds the UDP port of the same number, as a lock that all processes see and that ends with its owner.
func reserve(port int) error {
	lock, err := net.ListenPacket("udp", loopback(port))
	if err != nil {
		return err
	}
	reservations.Store(port, lock)
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return err
	}
	return listener.Close()
}
