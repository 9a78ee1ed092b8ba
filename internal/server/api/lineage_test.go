package api_test

func walkLineage(c *client) {
	manifest := `{"nodes": {"seed.shop.orders": {"schema": "main", "name": "orders", "meta": {"owner": "sales"}}}}`
	c.expect(`POST /datastores/1/lineage `+manifest, 200, `"containers":1`, `"owners":1`)
	c.expect(`POST /datastores/1/lineage []`, 422, "cannot be read")
	c.expect(`GET /containers/1/lineage`, 200, `"owner":"sales"`, `"upstream":[]`)
	c.expect(`POST /owners {"datastore_id": 1, "owner": "platform"}`, 204)
	c.expect(`GET /datastores/1/owners`, 200, `"owner":"platform"`, `"total":2`)
}
