package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/connectors"
	"github.com/assay-dq/assay/internal/source/files"
)

// fillSettings sets each input of a connector's form by script, and gives the names that it could not set.
const fillSettings = `Object.entries(%s).filter(([name, value]) => {
	const inputs = document.getElementsByName("s." + name);
	return inputs.length !== 1 || (inputs[0].value = value, inputs[0].value !== value);
}).map(([name]) => name)`

// typedSettings gives each of a connector's settings a value of its own.
func typedSettings(connector source.Connector) source.Settings {
	typed := source.Settings{}
	for _, setting := range connector.Settings {
		switch {
		case len(setting.Choices) > 0:
			typed[setting.Name] = setting.Choices[len(setting.Choices)-1]
		case setting.Secret:
			typed[setting.Name] = "hunter2 &=+ " + setting.Name
		case setting.Name == "port":
			typed[setting.Name] = "1"
		default:
			typed[setting.Name] = connector.Name + "-" + setting.Name
		}
	}
	return typed
}

// Every connector keeps its own description, but opens one folder, so that no server is needed.
func TestEachConnectorsFormGivesItWhatWasTyped(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "orders.csv"), []byte("id\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var opened sync.Map
	registry := connectors.All()
	for i, connector := range registry {
		registry[i].Open = func(ctx context.Context, settings source.Settings, env source.Env) (source.Source, error) {
			opened.Store(connector.Name, settings)
			return files.Connector.Open(ctx, must(files.Connector.Parse(folder)), env)
		}
	}
	s := startSiteWith(t, Options{}, registry)
	admin, browser := s.userClient("admin", auth.Admin), s.openBrowser()
	browser.visit(s.signInLink("root", auth.Admin))
	for _, connector := range registry {
		t.Run(connector.Name, func(t *testing.T) {
			b, typed := browser.in(t), typedSettings(connector)
			wantOpened := func() {
				t.Helper()
				stored, _ := opened.Load(connector.Name)
				if got, _ := stored.(source.Settings); !maps.Equal(got, typed) {
					t.Errorf("it was opened with %v, want %v", got, typed)
				}
			}
			b.visit("/datastores/new")
			b.click(fmt.Sprintf(".tile[href$='=%s']", connector.Name))
			b.fill("form [name=name]", connector.Name)
			b.gives(fmt.Sprintf(fillSettings, quoted(typed)), []string{})
			b.click("button|Add datastore")
			b.sees("#toasts|Datastore added")
			wantOpened()

			// The saved form shows no secret, and keeps them all when it is sent untouched.
			settingsPage := strings.Trim(b.await("location.pathname", func(result string) bool { return result != "busy" }), `"`) + "/settings"
			if strings.Contains(admin.get(settingsPage).expect(http.StatusOK).body, "hunter2") {
				t.Error("the settings show a secret")
			}
			b.visit(settingsPage)
			opened.Delete(connector.Name)
			b.click("button|Test connection")
			b.sees("main|Connected. It holds 1 container")
			wantOpened()
		})
	}
}
