package local

/*
#include <stdint.h>
#include <stdlib.h>

void assayFeedBind(void *);
void assayFeedInit(void *);
void assayFeedThreadInit(void *);
void assayFeedFill(void *, void *);
void assayRelease(void *);
*/
import "C"

import (
	"runtime"
	"runtime/cgo"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/problem"
)

// feedFunction is the table function through which the engine calls back into a Feed.
const feedFunction = "assay_rows"

func registerFeedFunction(conn duckdb.Connection, all *feeds) {
	function := duckdb.CreateTableFunction()
	defer duckdb.DestroyTableFunction(&function)
	id := duckdb.CreateLogicalType(duckdb.TypeBigInt)
	defer duckdb.DestroyLogicalType(&id)
	duckdb.TableFunctionSetName(function, feedFunction)
	duckdb.TableFunctionAddParameter(function, id)
	duckdb.TableFunctionSetExtraInfo(function, lend(all), C.assayRelease)
	duckdb.TableFunctionSetBind(function, C.assayFeedBind)
	duckdb.TableFunctionSetInit(function, C.assayFeedInit)
	duckdb.TableFunctionSetLocalInit(function, C.assayFeedThreadInit)
	duckdb.TableFunctionSetFunction(function, C.assayFeedFill)
	duckdb.TableFunctionSupportsProjectionPushdown(function, true)
	duckdb.RegisterTableFunction(conn, function)
}

// lend gives the engine a reference to a Go value, which it returns through assayRelease.
func lend(value any) unsafe.Pointer {
	cell := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(cell) = cgo.NewHandle(value)
	return cell
}

func lent[T any](cell unsafe.Pointer) T { return (*(*cgo.Handle)(cell)).Value().(T) }

//export assayRelease
func assayRelease(cell unsafe.Pointer) {
	if scan, ok := lent[any](cell).(*feedScan); ok {
		scan.pass.Close()
	}
	(*(*cgo.Handle)(cell)).Delete()
	C.free(cell)
}

// feedScan is the state that the threads of one scan share.
type feedScan struct {
	attachment
	pass    Pass
	columns int
}

// feedThread is the state of one thread of a scan.
type feedThread struct {
	fill    Filler
	vectors []Vector
}

//export assayFeedBind
func assayFeedBind(pointer unsafe.Pointer) {
	info := duckdb.BindInfo{Ptr: pointer}
	id := duckdb.BindGetParameter(info, 0)
	defer duckdb.DestroyValue(&id)
	attached, ok := lent[*feeds](duckdb.BindGetExtraInfo(info)).find(duckdb.GetInt64(id))
	if !ok {
		duckdb.BindSetError(info, "no such rows")
		return
	}
	columns, rows := attached.feed.Shape()
	for _, column := range columns {
		logical := column.logicalType()
		duckdb.BindAddResultColumn(info, column.Name, logical)
		duckdb.DestroyLogicalType(&logical)
	}
	duckdb.BindSetCardinality(info, duckdb.IdxT(rows), false)
	duckdb.BindSetBindData(info, lend(attached), C.assayRelease)
}

//export assayFeedInit
func assayFeedInit(pointer unsafe.Pointer) {
	info := duckdb.InitInfo{Ptr: pointer}
	attached := lent[attachment](duckdb.InitGetBindData(info))
	wanted := make([]int, duckdb.InitGetColumnCount(info))
	for i := range wanted {
		wanted[i] = int(duckdb.InitGetColumnIndex(info, duckdb.IdxT(i)))
	}
	err := guarded(func() error {
		pass, err := attached.feed.Open(attached.context(), wanted)
		if err == nil {
			duckdb.InitSetInitData(info, lend(&feedScan{attached, pass, len(wanted)}), C.assayRelease)
		}
		return err
	})
	if err != nil {
		duckdb.InitSetError(info, attached.fail(err))
	}
	duckdb.InitSetMaxThreads(info, duckdb.IdxT(runtime.GOMAXPROCS(0)))
}

//export assayFeedThreadInit
func assayFeedThreadInit(pointer unsafe.Pointer) {
	duckdb.InitSetInitData(duckdb.InitInfo{Ptr: pointer}, lend(&feedThread{}), C.assayRelease)
}

//export assayFeedFill
func assayFeedFill(pointer, output unsafe.Pointer) {
	info, chunk := duckdb.FunctionInfo{Ptr: pointer}, duckdb.DataChunk{Ptr: output}
	scan := lent[*feedScan](duckdb.FunctionGetInitData(info))
	thread := lent[*feedThread](duckdb.FunctionGetLocalInitData(info))
	err := guarded(func() error {
		if thread.fill == nil {
			thread.fill, thread.vectors = scan.pass.Filler(), make([]Vector, scan.columns)
		}
		return fillChunk(chunk, thread.vectors, thread.fill)
	})
	if err != nil {
		duckdb.FunctionSetError(info, scan.fail(err))
	}
}

func fillChunk(chunk duckdb.DataChunk, vectors []Vector, fill Filler) error {
	for i := range vectors {
		vectors[i].begin(duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i)))
	}
	rows, err := fill(vectors)
	if err != nil {
		return err
	}
	for i := range vectors {
		vectors[i].finish()
		vectors[i].collapse(rows)
	}
	duckdb.DataChunkSetSize(chunk, duckdb.IdxT(rows))
	return nil
}

// guarded turns a panic into an error: on one of the engine's threads, nothing above could recover it.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = problem.New(problem.Internal, "reading rows failed: %v", cause)
		}
	}()
	return work()
}
