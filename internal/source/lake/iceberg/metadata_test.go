package iceberg

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestPartitionFieldsAreTracedToTheirColumns(t *testing.T) {
	var m Metadata
	err := json.Unmarshal([]byte(`{
		"schema": {"type": "struct", "fields": [{"id": 1, "name": "name", "type": "string"},
			{"id": 2, "name": "home", "type": {"type": "struct", "fields": [{"id": 3, "name": "city", "type": "string"}]}}]},
		"partition-specs": [{"fields": [{"name": "who", "source-id": 1}, {"name": "dropped", "source-id": 9}]},
			{"spec-id": 1, "fields": [{"name": "who", "source-id": 1}, {"name": "place", "source-id": 3}]}]}`), &m)
	if err != nil {
		t.Fatal(err)
	}
	columns, err := m.columns()
	if got, want := fmt.Sprint(m.partitionSources(columns)), "map[place:[home.city] who:[name]]"; err != nil || got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}
