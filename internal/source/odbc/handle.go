//go:build odbc

package odbc

import (
	"unicode/utf16"
	"unsafe"

	"github.com/alexbrainman/odbc/api"
)

// handle is an environment, a connection or a statement.
type handle struct {
	kind api.SQLSMALLINT
	raw  api.SQLHANDLE
}

func wide(text []uint16) *api.SQLWCHAR { return (*api.SQLWCHAR)(unsafe.Pointer(&text[0])) }

func (h handle) statement() api.SQLHSTMT { return api.SQLHSTMT(h.raw) }

func (h handle) allocate(kind api.SQLSMALLINT) (handle, error) {
	var raw api.SQLHANDLE
	err := h.check(api.SQLAllocHandle(kind, h.raw, &raw))
	return handle{kind, raw}, err
}

func (h handle) free() error { return h.check(api.SQLFreeHandle(h.kind, h.raw)) }

// check turns the result of a call on h into its error.
func (h handle) check(result api.SQLRETURN) error {
	if result == api.SQL_SUCCESS || result == api.SQL_SUCCESS_WITH_INFO || result == api.SQL_NO_DATA {
		return nil
	}
	var native api.SQLINTEGER
	var length api.SQLSMALLINT
	state, message := make([]uint16, 6), make([]uint16, 2048)
	api.SQLGetDiagRec(h.kind, h.raw, 1, wide(state), &native, wide(message), api.SQLSMALLINT(len(message)), &length)
	return &Error{State: api.UTF16ToString(state), Native: int(native), Message: api.UTF16ToString(message)}
}

// cell reads a value of the current row: a float, bytes, or else the driver's exact text.
func (h handle) cell(c column, buffer []uint16) (any, error) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&buffer[0])), 2*len(buffer))
	form, room := api.SQLSMALLINT(api.SQL_C_WCHAR), len(bytes)-2 // text ends in a NUL
	switch c.native() {
	case "DOUBLE":
		form = api.SQL_C_DOUBLE
	case "VARBINARY":
		form, room = api.SQL_C_BINARY, len(bytes)
	}
	value := make([]byte, 0, 16)
	for whole := false; !whole; {
		var left api.SQLLEN
		target := api.SQLPOINTER(unsafe.Pointer(&buffer[0]))
		result := api.SQLGetData(h.statement(), c.number, form, target, api.SQLLEN(len(bytes)), &left)
		if err := h.check(result); err != nil || left == api.SQL_NULL_DATA {
			return nil, err
		}
		if whole = left != api.SQL_NO_TOTAL && int(left) <= room; whole {
			room = int(left)
		}
		value = append(value, bytes[:room]...)
	}
	switch start := unsafe.Pointer(unsafe.SliceData(value)); form {
	case api.SQL_C_DOUBLE:
		return *(*float64)(start), nil
	case api.SQL_C_WCHAR:
		return string(utf16.Decode(unsafe.Slice((*uint16)(start), len(value)/2))), nil
	}
	return value, nil
}
