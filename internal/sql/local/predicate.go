package local

/*
void assayPredicate(void *, void *, void *);
void assayRelease(void *);
*/
import "C"

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Predicate decides on one row of a query. The engine makes one for each batch, on any of its threads.
type Predicate func(args *Arguments) func() (bool, error)

// Arguments are those of one call of a Predicate. They are decoded only when they are asked for.
type Arguments struct {
	columns []argument
	row     int
}

type argument struct {
	data, validity unsafe.Pointer
	kind           duckdb.Type
	decode         decoder
}

// Value gives one argument. A text points into the engine's memory, and must be cloned to outlast the call.
func (a *Arguments) Value(i int) schema.Value {
	column := &a.columns[i]
	switch {
	case column.validity != nil && *at[uint64](column.validity, a.row/64)&(1<<(a.row%64)) == 0:
		return schema.Value{}
	case column.kind == duckdb.TypeVarchar:
		bytes := at[text](column.data, a.row).bytes()
		return schema.TextValue(unsafe.String(unsafe.SliceData(bytes), len(bytes)))
	}
	return column.decode(column.data, a.row)
}

// BigInt gives an argument that is a BIGINT and never NULL.
func (a *Arguments) BigInt(i int) int64 { return *at[int64](a.columns[i].data, a.row) }

type registeredPredicate struct {
	attachment
	predicate Predicate
}

var predicateCount atomic.Int64

// RegisterPredicate gives the name of a new SQL function that takes any arguments and calls predicate once for each
// row. An error of the predicate is returned by this connection's query as it is.
func (c *Conn) RegisterPredicate(predicate Predicate) (name string, err error) {
	name = fmt.Sprintf("assay_predicate_%d", predicateCount.Add(1))
	function := duckdb.CreateScalarFunction()
	defer duckdb.DestroyScalarFunction(&function)
	anything, boolean := duckdb.CreateLogicalType(duckdb.TypeAny), duckdb.CreateLogicalType(duckdb.TypeBoolean)
	defer duckdb.DestroyLogicalType(&anything)
	defer duckdb.DestroyLogicalType(&boolean)
	duckdb.ScalarFunctionSetName(function, name)
	duckdb.ScalarFunctionSetVarargs(function, anything)
	duckdb.ScalarFunctionSetReturnType(function, boolean)
	duckdb.ScalarFunctionSetSpecialHandling(function) // it is called with NULL too
	duckdb.ScalarFunctionSetVolatile(function)
	registered := &registeredPredicate{attachment{conn: c}, predicate}
	duckdb.ScalarFunctionSetExtraInfo(function, lend(registered), C.assayRelease)
	duckdb.ScalarFunctionSetFunction(function, C.assayPredicate)
	if duckdb.RegisterScalarFunction(c.handle, function) == duckdb.StateError {
		return "", problem.New(problem.Internal, "the embedded engine refuses the function %s", name)
	}
	return name, nil
}

//export assayPredicate
func assayPredicate(pointer, input, output unsafe.Pointer) {
	info := duckdb.FunctionInfo{Ptr: pointer}
	registered := lent[*registeredPredicate](duckdb.ScalarFunctionGetExtraInfo(info))
	err := guarded(func() error { return registered.apply(duckdb.DataChunk{Ptr: input}, duckdb.Vector{Ptr: output}) })
	if err != nil {
		duckdb.ScalarFunctionSetError(info, registered.fail(err))
	}
}

func (p *registeredPredicate) apply(input duckdb.DataChunk, output duckdb.Vector) error {
	args := &Arguments{columns: make([]argument, duckdb.DataChunkGetColumnCount(input))}
	for i := range args.columns {
		vector := duckdb.DataChunkGetVector(input, duckdb.IdxT(i))
		logical := duckdb.VectorGetColumnType(vector)
		args.columns[i] = argument{
			duckdb.VectorGetData(vector), duckdb.VectorGetValidity(vector),
			duckdb.GetTypeId(logical), decoderFor(logical),
		}
		duckdb.DestroyLogicalType(&logical)
	}
	var answers Vector
	answers.begin(output)
	decide := p.predicate(args)
	for args.row = range int(duckdb.DataChunkGetSize(input)) {
		holds, err := decide()
		if err != nil {
			return err
		}
		answers.SetBool(args.row, holds)
	}
	return nil
}
