package store

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// A unit is stored for each container in each scan, and the keys of its summary would be half of it. So the members
// that nearly every summary has are stored by their place in an array, and an object with the others may follow.

// usualMembers points to those members. Their order is stored, and so must never change.
func (s *UnitSummary) usualMembers() []any {
	return []any{
		&s.ContainerStatus, &s.Records, &s.Checks, &s.ActiveChecks,
		&s.ProfileID, &s.ProfileReason, &s.SavedSeconds, &s.Key,
	}
}

// usualSummary has the texts that are stored as null. They too must never change.
func usualSummary() UnitSummary {
	return UnitSummary{ContainerStatus: "available", ProfileReason: "schema unchanged"}
}

// marshalStored implements storedMarshaler.
func (s UnitSummary) marshalStored() ([]byte, error) {
	rest, members := s, s.usualMembers()
	for _, member := range rest.usualMembers() {
		reflect.ValueOf(member).Elem().SetZero()
	}
	for i, usual := range new(usualSummary()).usualMembers() {
		if text, isText := usual.(*string); isText && *text == *members[i].(*string) {
			members[i] = nil
		}
	}
	others, err := json.Marshal(rest)
	if err != nil {
		return nil, err
	}
	if string(others) != "{}" {
		members = append(members, json.RawMessage(others))
	}
	return json.Marshal(members)
}

// unmarshalStored implements storedUnmarshaler. It also takes the whole summary as an object.
func (s *UnitSummary) unmarshalStored(text []byte) error {
	if !bytes.HasPrefix(text, []byte("[")) {
		return json.Unmarshal(text, s)
	}
	var stored []json.RawMessage
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	*s = usualSummary()
	for i, member := range append(s.usualMembers(), s) {
		if i >= len(stored) {
			break
		}
		if err := json.Unmarshal(stored[i], member); err != nil {
			return err
		}
	}
	return nil
}
