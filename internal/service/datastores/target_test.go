package datastores

import "testing"

func TestADatastoreIsNamedAfterItsTarget(t *testing.T) {
	for target, want := range map[string]string{
		"/data/orders.csv":                  "orders",
		"/data/taken":                       "taken-2",
		"/data/10.0.0.1":                    "10",
		"postgres://me@127.0.0.1:5432/shop": "shop",
		"s3://lake/exports?region=eu":       "exports",
		"spark://me@lake.internal:15002":    "lake",
		"spark://127.0.0.1:15002":           "spark",
		"spark://me@127.0.0.1/":             "spark",
		"trino://me@[::1]:8080?tls=false":   "trino",
	} {
		if got := nameAfter(target, []string{"Taken"}); got != want {
			t.Errorf("%s is named %q, want %q", target, got, want)
		}
	}
}
