package schema

import "encoding/json"

// Cell is a named value.
type Cell struct {
	Field string `json:"field"`
	Value Value  `json:"value"`
}

// Row is a record's cells in the container's field order.
type Row []Cell

// Get returns the value of the named field.
func (r Row) Get(field string) (Value, bool) {
	for _, cell := range r {
		if cell.Field == field {
			return cell.Value, true
		}
	}
	return Value{}, false
}

// Plain is r as a JSON object of bare values, in field order.
func (r Row) Plain() json.RawMessage {
	object := []byte{'{'}
	for i, cell := range r {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, quote(cell.Field)...), ':'), cell.Value.Plain()...)
	}
	return append(object, '}')
}
