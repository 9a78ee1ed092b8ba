package testengine

import (
	"net"
	"runtime"
	"testing"
)

func TestAFreePortIsGivenOnceAndCanBeBound(t *testing.T) {
	given := map[int]bool{}
	for range 400 { // of so many unreserved ports, some would be the same
		port, err := FreePort()
		if err != nil || given[port] {
			t.Fatalf("got the port %d, given before: %t, and the error %v", port, given[port], err)
		}
		given[port] = true
	}
	runtime.GC()
	for port := range given {
		if reserve(port) == nil {
			t.Fatalf("the port %d is not reserved", port)
		}
		listener, err := net.Listen("tcp", loopback(port))
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
	}
}
