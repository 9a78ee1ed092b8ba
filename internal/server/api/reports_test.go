package api_test

func walkReports(c *client) {
	c.expect(`GET /datastores/1/report?since=2d`, 200, `"datastore":"shop"`, `"name":"completeness"`, `"costliest_containers":[{`)
	c.expect(`GET /datastores/1/report/document`, 200, `<h2>Score by dimension</h2>`)
	c.expect(`GET /datastores/1/report/document?format=markdown`, 200, `## Noisiest checks`)
	c.expect(`GET /datastores/1/report?since=soon`, 422, `cannot be read`)
}
