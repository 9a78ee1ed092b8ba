package api_test

func walkIncidents(c *client) {
	c.expect(`GET /incidents?datastore=shop&container_id=1`, 200, `"container":"orders"`, `"anomalies":[1,2]`, `"total":1`)
	c.expect(`GET /anomalies?incident_id=1`, 200, `"total":2`)
	c.expect(`POST /incidents/1/split {"anomalies": [2]}`, 201, `"id":2`, `"anomalies":[2]`)
	c.expect(`POST /incidents/merge {"ids": [1, 2]}`, 200, `"anomalies":[1,2]`)
	c.expect(`GET /incidents/2`, 200, `"status":"merged"`, `"merged_into":1`)
	c.expect(`PATCH /incidents/1 {"assignee": "bo", "snooze_until": "2d"}`, 200, `"owner":"bo"`, `"status":"snoozed"`)
	c.expect(`POST /incidents/triage {"ids": [1], "snooze_until": "", "comment": "known"}`, 204)
	c.expect(`GET /incidents/1/accept`, 200, `"check":"least"`, `"resolves":false`)
	c.expect(`POST /incidents/1/accept?digest=stale`, 409)
	c.expect(`POST /incidents/1/accept`, 200, `"refusal":"the check`)
}
