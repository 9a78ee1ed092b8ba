package dialect

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Variables gives the value of a ${name}, or the reason why it has none.
type Variables func(name string) (string, error)

// CheckQuery admits a person's text as the query of a check, and gives it with a constant in place of each variable.
// It is stricter than NativeSelect: it also refuses locks and the built-in functions that do more than read.
func (d *Dialect) CheckQuery(text string, variables Variables) (string, error) {
	g := &guard{lexicon: d.spelling().lexicon, kind: "query", rest: text, dialect: d, variables: variables}
	if err := g.run(); err != nil {
		return "", err
	}
	if err := g.refuseEffects(); err != nil {
		return "", err
	}
	_, err := d.NativeSelect(g.text())
	return g.text(), err
}

// bareConstant matches the values that a variable outside quotes stands for as a number or a boolean.
var bareConstant = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(-?(?:0|[1-9]\d*)(?:\.\d+)?)|true|false)$`)
})

// bareVariable writes the value of the variable that the rest starts with.
func (g *guard) bareVariable() error {
	written := variable().FindString(g.rest)
	text, err := g.variables(variableName(written))
	if err != nil {
		return err
	}
	value := schema.TextValue(text)
	if match := bareConstant().FindStringSubmatch(text); match != nil && match[1] != "" {
		value.Type = schema.Decimal
	} else if match != nil {
		value.Type = schema.Boolean
	}
	return g.keepConstant(value, len(written))
}

// quotedVariables writes the text constant of n bytes that the rest starts with, with its variables filled in.
func (g *guard) quotedVariables(n int) (err error) {
	isFilled := func(written string) bool { return !strings.HasPrefix(written, "$$") }
	if !slices.ContainsFunc(escapable().FindAllString(g.rest[:n], -1), isFilled) {
		g.keepUnescaped(n)
		return nil
	}
	body := strings.ReplaceAll(g.rest[1:n-1], "''", "'")
	if strings.Contains(body, `\`) {
		return g.refuse("holds a variable and a backslash in one text, which engines read in different ways").
			WithCure("put the backslash in the variable's value")
	}
	text := escapable().ReplaceAllStringFunc(body, func(written string) string {
		if !isFilled(written) {
			return written[1:]
		}
		value, missing := g.variables(variableName(written))
		if err == nil {
			err = missing
		}
		return value
	})
	if err != nil {
		return err
	}
	return g.keepConstant(schema.TextValue(text), n)
}

// escapable matches a variable, and $${name}, which stands for the text ${name}.
var escapable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?` + variable().String()) })

// EscapeVariables gives a check's query in which each ${name} between single quotes is just that text.
func EscapeVariables(query string) string { return variable().ReplaceAllString(query, "$$$0") }

// keepUnescaped writes the text constant of n bytes that the rest starts with, with ${name} for each $${name}. The
// source guards the query again, so the constant is cut after each such dollar sign, and joined. The pieces stay as
// they were written, and each has the constant's prefix, such as the E of E'text'.
func (g *guard) keepUnescaped(n int) {
	before := g.kept.String()
	prefix := before[len(strings.TrimRightFunc(before, isWordRune)):]
	if !textPrefix().MatchString(prefix) {
		prefix = ""
	}
	var pieces []fragment
	rest := g.rest[1 : n-1]
	for at := escapable().FindStringIndex(rest); at != nil; at = escapable().FindStringIndex(rest) {
		pieces, rest = append(pieces, atom(prefix+"'"+rest[:at[0]]+"$'")), rest[at[0]+len("$$"):]
	}
	pieces = append(pieces, atom(prefix+"'"+rest+"'"))
	g.dropKept(len(prefix))
	g.keepOperand(g.dialect.renderer().joined(pieces), n)
}

// textPrefix matches the words that, just before a quote, say how to read the text.
var textPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i:[ENR]|_\w+)$`) })

func variableName(written string) string { return written[len("${") : len(written)-len("}")] }

// keepConstant writes a constant in place of the next n bytes.
func (g *guard) keepConstant(value schema.Value, n int) error {
	r := g.dialect.renderer()
	constant := r.literal(value)
	if _, err := g.dialect.guard(constant.sql, "expression"); err != nil && value.Type == schema.Text {
		// The source guards the filled query again, and takes neither ${name} nor a backslash before a quote.
		careful := *r.spelling
		careful.awkward, careful.character = careful.awkward+`\$`, cmp.Or(careful.character, "chr($1)")
		r.spelling = &careful
		constant = r.literal(value)
	}
	if r.err != nil {
		return g.refuse("has a variable whose value this engine cannot take as a constant").
			WithCure("give it another value")
	}
	before := g.kept.String()
	if g.previous == "N" && g.rest[0] == '\'' && strings.EqualFold(before[len(before)-1:], "N") {
		g.dropKept(1) // the dialect adds it where needed
	}
	g.keepOperand(constant, n)
	return nil
}

// dropKept takes back the last n bytes that were kept.
func (g *guard) dropKept(n int) {
	if n > 0 {
		before := g.kept.String()
		g.kept.Reset()
		g.kept.WriteString(before[:len(before)-n])
	}
}

// keepOperand writes a value in place of the next n bytes. Spaces keep it from joining its neighbours.
func (g *guard) keepOperand(value fragment, n int) {
	if !strings.HasSuffix(g.kept.String(), " ") {
		g.kept.WriteByte(' ')
	}
	g.kept.WriteString(value.operand())
	g.previous, g.rest = "'", g.rest[n:]
	g.tokens = append(g.tokens, g.previous)
	if g.rest != "" && !strings.ContainsRune(" \t\r\n),", rune(g.rest[0])) {
		g.kept.WriteByte(' ')
	}
}

// effectNames lists the engines' own functions that write, lock, signal, run SQL from a text, or reach files and
// other servers. A read-only transaction stops only some of them, and not every engine has one.
type effectNames struct {
	// anywhere holds the names that need no brackets after a point, as in Oracle's ids.nextval and PostgreSQL's (1).f.
	anywhere *regexp.Regexp
	// called holds the names that may as well be those of columns.
	called *regexp.Regexp
}

var effects = sync.OnceValue(func() effectNames {
	oneOf := func(patterns string) *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:` + strings.Join(strings.Fields(patterns), "|") + `)$`)
	}
	return effectNames{
		anywhere: oneOf(`
			nextval setval set_config dblink(_\w+)?
			lo_(import|export|unlink|creat|create|open|put|from_bytea|truncate\d*) lowrite pg_(try_)?advisory_\w+
			pg_(terminate|cancel)_\w+ pg_(reload|rotate|switch|create|drop|copy|import|export|promote|notify)\w*
			pg_(backup|start|stop|log|logical|file|read|ls|restore|clear|truncate|sync|prewarm)(_\w+)?
			pg_stat_\w*reset\w* pg_stat_file pg_replication_(origin|slot)_(advance|create|drop|session\w*|xact\w*)
			pg_(wal|xlog)_replay_\w+ pg_background_\w+ (query|cursor)_to_xml\w* ts_stat ts_rewrite
			brin_(de)?summarize\w+ gin_clean_pending_list heap_force_\w+`),
		called: oneOf(`
			crosstab\d? connectby xpath_table http(_\w+)? get_lock release_lock release_all_locks load_file sys_exec
			sys_eval load_extension writefile readfile openquery openrowset opendatasource httpuritype
			external_query system\$\w+ reflect try_reflect java_method remote_query query query_table
			json_execute_serialized_sql (force_)?checkpoint (en|dis)able_(logging|profiling) truncate_duckdb_logs
			write_log glob read_\w+ sniff_csv parquet_\w+ \w+_scan \w+_attach
			(postgres|mysql|sqlite)_(query|execute) assay_rows file url remote remotesecure cluster
			clusterallreplicas executable s3 gcs hdfs azureblobstorage (file|url|s3|hdfs)cluster mysql postgresql
			sqlite mongodb redis jdbc odbc generateserialid`),
	}
})

// refusedPhrases are the runs of keywords that lock rows, advance a sequence, set a variable or read what a write
// changed.
func refusedPhrases() [][]string {
	return [][]string{
		{"FOR", "SHARE"}, {"FOR", "KEY", "SHARE"}, {"LOCK", "IN", "SHARE"}, {"KEEP", "SHARE"}, {"KEEP", "EXCLUSIVE"},
		{"UPDLOCK"}, {"XLOCK"}, {"TABLOCK"}, {"TABLOCKX"}, {"HOLDLOCK"},
		{"NEXT", "VALUE", "FOR"}, {"NEXTVAL", "FOR"}, {"FINAL", "TABLE"}, {"OLD", "TABLE"}, {"NEW", "TABLE"},
	}
}

func isOraclePackageWithEffects(name string) bool {
	isBuiltIn := strings.HasPrefix(name, "DBMS_") || strings.HasPrefix(name, "UTL_")
	return isBuiltIn && name != "DBMS_LOB" && name != "UTL_MATCH"
}

// refuseEffects looks through the tokens, where neither a comment nor quotes can hide a name.
func (g *guard) refuseEffects() error {
	const cure = "remove it; a check's query may only read the datastore's own containers"
	phrases, padded := refusedPhrases(), slices.Concat([]string{"", ""}, g.tokens, []string{"", ""})
	uncalled := newStatement(padded).uncalledNames()
	for i := 2; i < len(padded)-2; i++ {
		token, before, after := padded[i], padded[i-1], padded[i+1]
		for _, phrase := range phrases {
			if slices.Equal(padded[i:i+len(phrase)], phrase) {
				return g.refuse("holds %s, and Assay only reads", strings.Join(phrase, " ")).WithCure(cure)
			}
		}
		name := strings.Trim(token, "\"`[]")
		isPackage := after == "." && isOraclePackageWithEffects(name)
		isCall := after == "(" && !uncalled[i]
		switch {
		case isPackage, isCall && effects().called.MatchString(name),
			(isCall || before == ".") && effects().anywhere.MatchString(name):
			return g.refuse("calls %s, which can do more than read", strings.ToLower(name)).WithCure(cure)
		case name != token && (before == "&" && padded[i-2] == "U" || after == "(" && strings.Contains(name, `\`)):
			return g.refuse("holds a name that is spelled with escapes").WithCure("write the name's own characters")
		case before == "@" && after == ":":
			return g.refuse("sets a variable of the session").WithCure(cure)
		}
	}
	return nil
}
