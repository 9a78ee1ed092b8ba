package testengine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// ObjectStore is a throwaway server of objects, and the one account that it knows.
type ObjectStore struct {
	Endpoint        string
	Account, Secret string
}

// SeaweedFS starts a server of the S3 protocol for the length of a test.
func SeaweedFS(t testing.TB) ObjectStore {
	t.Helper()
	program, process := RequireProgram(t, "weed"), newTestProcess(t, "seaweedfs")
	store := ObjectStore{Account: "assay", Secret: "seaweed/secret+for+tests"}
	identities := filepath.Join(process.Dir, "s3.json")
	err := os.WriteFile(identities, fmt.Appendf(nil,
		`{"identities": [{"name": "assay", "credentials": [{"accessKey": %q, "secretKey": %q}], `+
			`"actions": ["Admin", "Read", "List", "Write"]}]}`,
		store.Account, store.Secret), 0o600)
	requireStarted(t, "seaweedfs", err)
	args := []string{
		program, "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-dir=" + process.Dir, "-s3.config=" + identities,
		"-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=100",
		"-filer.localSocket=" + filepath.Join(process.Dir, "filer.sock"),
		"-s3.localSocket=" + filepath.Join(process.Dir, "s3.sock"),
	}
	addresses := map[string]string{}
	for _, service := range []string{"master", "volume", "filer", "s3"} {
		port := testPort(t)
		addresses[service] = loopback(port)
		args = append(args,
			fmt.Sprintf("-%s.port=%d", service, port), fmt.Sprintf("-%s.port.grpc=%d", service, testPort(t)))
	}
	store.Endpoint = "http://" + addresses["s3"]
	// The services start side by side, and nothing can be stored until the master knows the volume server.
	hasVolumes := answering("http://"+addresses["master"]+"/dir/status", addresses["volume"])
	ready := func(ctx context.Context) error { return errors.Join(answering(store.Endpoint)(ctx), hasVolumes(ctx)) }
	requireStarted(t, "seaweedfs", process.Start(t.Context(), Command{Args: args, Ready: ready}))
	return store
}

// Azurite starts Microsoft's emulator of Azure Blob Storage for the length of a test.
func Azurite(t testing.TB) ObjectStore {
	t.Helper()
	program, process, port := RequireProgram(t, "azurite-blob"), newTestProcess(t, "azurite"), testPort(t)
	store := ObjectStore{
		Endpoint: "http://" + loopback(port) + "/assay", Account: "assay", Secret: "a2V5IGZvciB0ZXN0cyBvbmx5+/+/",
	}
	requireStarted(t, "azurite", process.Start(t.Context(), Command{
		Args: []string{
			program, "--blobHost", "127.0.0.1", "--blobPort", strconv.Itoa(port),
			"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent",
		},
		Env:   []string{"AZURITE_ACCOUNTS=" + store.Account + ":" + store.Secret},
		Ready: answering(store.Endpoint),
	}))
	return store
}

func newTestProcess(t testing.TB, engine Engine) *Process {
	t.Helper()
	process, err := NewProcess(string(engine))
	requireStarted(t, engine, err)
	t.Cleanup(process.Stop)
	return process
}

func testPort(t testing.TB) int {
	t.Helper()
	port, err := FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}
