package local

/*
void assayMatches(void *, void *, void *);
void assayRelease(void *);
*/
import "C"

import (
	"sync"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/sql/automaton"
)

// registerMatchesFunction gives the engine assay_matches(text, pattern), a faster regexp_matches.
func registerMatchesFunction(conn duckdb.Connection) {
	function := duckdb.CreateScalarFunction()
	defer duckdb.DestroyScalarFunction(&function)
	varchar, boolean := duckdb.CreateLogicalType(duckdb.TypeVarchar), duckdb.CreateLogicalType(duckdb.TypeBoolean)
	defer duckdb.DestroyLogicalType(&varchar)
	defer duckdb.DestroyLogicalType(&boolean)
	duckdb.ScalarFunctionSetName(function, "assay_matches")
	duckdb.ScalarFunctionAddParameter(function, varchar)
	duckdb.ScalarFunctionAddParameter(function, varchar)
	duckdb.ScalarFunctionSetReturnType(function, boolean)
	all := &matchers{idle: map[string][]*automaton.Matcher{}}
	duckdb.ScalarFunctionSetExtraInfo(function, lend(all), C.assayRelease)
	duckdb.ScalarFunctionSetFunction(function, C.assayMatches)
	duckdb.RegisterScalarFunction(conn, function)
}

// matchers keeps what has been learned of each pattern, with a matcher for each thread that uses it.
type matchers struct {
	mu   sync.Mutex
	idle map[string][]*automaton.Matcher
}

func (m *matchers) take(pattern string) (*automaton.Matcher, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if idle := m.idle[pattern]; len(idle) > 0 {
		m.idle[pattern] = idle[1:]
		return idle[0], nil
	}
	return automaton.Compile(pattern)
}

func (m *matchers) put(pattern string, matcher *automaton.Matcher) {
	const maxPatterns = 256
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.idle) >= maxPatterns {
		clear(m.idle)
	}
	m.idle[pattern] = append(m.idle[pattern], matcher)
}

//export assayMatches
func assayMatches(pointer, input, output unsafe.Pointer) {
	info := duckdb.FunctionInfo{Ptr: pointer}
	all := lent[*matchers](duckdb.ScalarFunctionGetExtraInfo(info))
	match := func() error { return all.match(duckdb.DataChunk{Ptr: input}, duckdb.Vector{Ptr: output}) }
	if err := guarded(match); err != nil {
		duckdb.ScalarFunctionSetError(info, err.Error())
	}
}

// match takes the pattern from the first row, since the SQL tree only has constant ones.
func (m *matchers) match(input duckdb.DataChunk, output duckdb.Vector) error {
	rows := int(duckdb.DataChunkGetSize(input))
	if rows == 0 {
		return nil
	}
	pattern := string(at[text](duckdb.VectorGetData(duckdb.DataChunkGetVector(input, 1)), 0).bytes())
	matcher, err := m.take(pattern)
	if err != nil {
		return err
	}
	defer m.put(pattern, matcher)
	column := duckdb.DataChunkGetVector(input, 0)
	texts, validity := duckdb.VectorGetData(column), duckdb.VectorGetValidity(column)
	var answers Vector
	answers.begin(output)
	for row := range rows {
		if validity != nil && *at[uint64](validity, row/64)&(1<<(row%64)) == 0 {
			answers.SetNull(row)
		} else {
			answers.SetBool(row, matcher.Match(at[text](texts, row).bytes()))
		}
	}
	return nil
}
