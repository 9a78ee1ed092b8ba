package dialect

import "sync"

// MariaDB is the dialect of MariaDB from 10.4. The session is in UTC and speaks utf8mb4.
var MariaDB = &Dialect{Name: "mariadb", MaxItems: 1000, RowStore: true, spelling: sync.OnceValue(func() *spelling {
	s := mySQLFamily("utf8mb4_nopad_bin")
	s.funcs.set(forms{"matches": "$1 REGEXP $2", "regex_replace": "regexp_replace($1, $2, $3)"})
	return s
})}
