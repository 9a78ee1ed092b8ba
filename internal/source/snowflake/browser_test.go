package snowflake

import (
	"testing"
	"time"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestOnlyTheBrowserStoresATokenAndWaitsForAPerson(t *testing.T) {
	for auth, want := range map[string]bool{"browser": true, "token": false} {
		var config sf.Config
		settings := source.Settings{"auth": auth, "host": "127.0.0.1", "port": "1"}
		st.Must(t, signIn(&config, settings))
		engine, err := newEngine(settings, source.Env{Zone: time.UTC})
		st.Must(t, err)
		st.Must(t, engine.Transport.Close())
		st.Equal(t, []bool{config.ClientStoreTemporaryCredential == sf.ConfigBoolTrue, engine.ConnectLimit > 2*time.Minute}, []bool{want, want})
	}
}
