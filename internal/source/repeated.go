package source

import "fmt"

// RepeatedField is the cause of the error on a query that gives two fields of one name.
type RepeatedField struct {
	Container, Name string
	// Fields are the names of all the query's fields, in order.
	Fields []string
}

func (e *RepeatedField) Error() string {
	return fmt.Sprintf("the query of %s gives two fields named %s", e.Container, e.Name)
}
