package dialect

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A float is written as a whole number and a power of two, by arithmetic that is exact. The exponent need only be
// near the true one. Its offset keeps round numbers away from the steps, where two engines' logarithms could differ.
const (
	floatExponent = "least(floor(ln(abs($1)) * 1.4426950408889634e0 + 0.37e0), 1023)"
	floatMantissa = "$1 / power(2, " + floatExponent + ") * 36028797018963968e0"
)

// trimmedDecimal is FnTrimZeros of a decimal, given its text.
func trimmedDecimal(text string) string {
	return "CASE WHEN strpos(" + text + ", '.') > 0 THEN " + trimmedFraction(text) + " ELSE " + text + " END"
}

func postgresChecksums() forms {
	return forms{
		"digest":     "CAST(CAST('x' || encode(substr(sha256(convert_to($1, 'UTF8')), 1, 8), 'hex') AS bit(60)) AS bigint)",
		"join":       "concat($1)",
		"plain_text": "CAST($1 AS text)", "quotient": "$1 / $2",
		"trim_zeros": "CAST($1 AS text)", "trim_zeros decimal": trimmedDecimal("CAST($1 AS text)"),
		"float_bits": "CASE WHEN $1 = 0 THEN '0' WHEN abs($1) < 'Infinity' THEN concat(CAST(" + floatMantissa +
			" AS bigint), 'p', CAST(" + floatExponent + " AS integer)) ELSE CAST($1 AS text) END",
	}
}

func mySQLChecksums() forms {
	return forms{
		"digest": "CAST(conv(left(sha2($1, 256), 15), 16, 10) AS SIGNED)",
		"join":   "concat_ws('', $1)",
		// A batch that is too long is NULL, and must not be left out.
		"join batches": "concat($1)",
		"join text":    "CONVERT($1 USING utf8mb4)",
		"plain_text":   "concat($1)", "quotient": "$1 DIV $2",
		"trim_zeros": "CASE WHEN locate('.', $1) > 0 THEN " + mySQLTimeText("$1") + " ELSE concat($1) END",
		"float_bits": "CASE WHEN $1 = 0 THEN '0' ELSE concat(CAST(" + floatMantissa + " AS SIGNED), 'p', CAST(" +
			floatExponent + " AS SIGNED)) END",
	}
}

func duckDBChecksums() forms {
	// The engine's hash of a 128-bit number mixes its halves alike, so 0 and -1 collide. It ignores a decimal's scale
	// and a time's unit. Of a text it can miss edits to the last bytes of two 8-byte words, so a shifted copy
	// is hashed too, unless the text is too short for that to matter.
	return forms{
		"digest":     "CAST('0x' || left(sha256($1), 15) AS BIGINT)",
		"join":       "concat($1)",
		"plain_text": "CAST($1 AS VARCHAR)", "quotient": "$1 // $2",
		"trim_zeros": "CAST($1 AS VARCHAR)", "trim_zeros decimal": trimmedDecimal("CAST($1 AS VARCHAR)"),
		"float_bits": "CASE WHEN $1 = 0 THEN '0' WHEN isfinite($1) THEN concat(CAST(" + floatMantissa +
			" AS BIGINT), 'p', CAST(" + floatExponent + " AS INTEGER)) " +
			"WHEN isnan($1) THEN 'NaN' ELSE replace(CAST($1 AS VARCHAR), 'inf', 'Infinity') END",

		"bit_at":       "get_bit(CAST(unhex($1) AS BIT), CAST(abs($2) AS INTEGER))",
		"local_digest": "CAST(hash(hash($1)) >> 4 AS BIGINT)",
		"local_part":   "$1, hash(typeof($1))",
		"local_part integer": "TRY_CAST($1 AS BIGINT), " +
			"CASE WHEN TRY_CAST($1 AS BIGINT) IS NULL THEN md5(CAST($1 AS VARCHAR)) END",
		"local_part decimal": "$1, CAST($1 AS DOUBLE), hash(typeof($1))",
		"local_part uuid":    "$1, CAST(CAST($1 AS UHUGEINT) AS DOUBLE)",
		"local_part text":    "$1, CASE WHEN strlen($1) > 11 THEN hash('....' || $1) END",
	}
}

// GroupsSlowly reports whether grouping by a key takes the engine many times as long as reading the table.
func (d *Dialect) GroupsSlowly() bool { return d == MySQL || d == MariaDB }

// digest writes FnDigest. The parts are joined in batches, since PostgreSQL limits a call to 100 arguments.
func (r *renderer) digest(e sqlexpr.Call) fragment {
	const maxArguments = 90
	parts := r.values(e.Args)
	for i, arg := range e.Args {
		if convert := r.funcs["join "+string(arg.Type())]; convert != "" && !isLiteral(arg) {
			parts[i] = r.fill(convert, parts[i])
		}
	}
	for variant := "parts"; ; variant = "batches" {
		var joined []fragment
		for batch := range slices.Chunk(parts, maxArguments) {
			joined = append(joined, r.form("join", variant, atom(joinSQL(batch))))
		}
		if parts = joined; len(parts) == 1 {
			return r.form(string(e.Fn), "parts", parts[0])
		}
	}
}

func (r *renderer) localDigest(e sqlexpr.Call) fragment {
	parts := make([]string, len(e.Args))
	for i, arg := range e.Args {
		parts[i] = r.form("local_part", string(arg.Type()), atom(r.value(arg).operand())).sql
	}
	return r.form(string(e.Fn), "parts", atom(strings.Join(parts, ", ")))
}
