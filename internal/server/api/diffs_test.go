package api_test

import (
	"github.com/assay-dq/assay/internal/service/auth"
)

func walkDiffs(c *client) {
	const sides = `"a": {"datastore_id": 1, "container": "orders"}, "b": {"datastore_id": 1, "container": "orders"}`
	c.expect(`POST /diffs {`+sides+`, "key": ["id"], "filter": "id < 3"}`, 200, `"equal":true`, `"rows":2`, `"only_a":0`, `"fields":[]`)
	c.expect(`POST /diffs {`+sides+`, "key": ["nothing"]}`, 404, "nothing")

	// It takes an editor of both datastores.
	admin := c.principal
	defer func() { c.principal = admin }()
	c.principal = &auth.Principal{Name: "vi", Role: auth.Viewer}
	c.expect(`POST /diffs {`+sides+`}`, 403)
	c.principal = &auth.Principal{Name: "ed", Role: auth.Viewer, Grants: map[int64]auth.Role{1: auth.Editor}}
	c.expect(`POST /diffs {`+sides+`}`, 200)
	c.expect(`POST /diffs {"a": {"datastore_id": 1, "container": "orders"}, "b": {"datastore_id": 2, "container": "orders"}}`, 403)
}
