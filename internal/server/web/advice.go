package web

import (
	"regexp"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// rewording pairs advice for the command line with advice that can be followed on a page.
type rewording struct {
	pattern *regexp.Regexp
	onPage  string
}

var rewordings = sync.OnceValue(func() (all []rewording) {
	for _, pair := range [][2]string{
		{
			`(give it one with|pass) --var (\S+)=VALUE`,
			"write $2=VALUE under Variables, in the scan dialog or beside Trial run",
		},
		{"register (the datastore|it first) with `assay datastore add`", "add it on the Datastores page"},
		{` \(assay rules lists them\)`, ""},
		{`with --exclude or a container's glob`, "with Exclude in the datastore's Settings or a container's glob"},
		{`give that file's own path on this machine as the target, and leave it out here with --exclude`,
			"add that file as a datastore of its own, and leave it out here with Exclude in the datastore's Settings"},
		{"as `assay sync` lists them", "as the datastore's page lists them"},
		{"; " + regexp.QuoteMeta(sqlsource.PasswordWays) + `(, and also PGPASSWORD or ~/\.pgpass)?`, ""},
		{`check the URL's parameters; assay connectors lists them`, "check the connection's settings"},
		{`, and pick tables with --table`, ""},
		{`define both with the same --schema`, "name each table with its schema"},
		{`narrow the run with --include or --exclude`, "use Include or Exclude in the datastore's Settings"},
		{`widen --schema, --include or --exclude`, "start a new scan from the datastore's page"},
		{`or scan without --checks`, "or start a new scan from the datastore's page"},
		{"forget it with `assay container remove`", "remove it in its Settings"},
		{"see that `assay serve` is running", "see the server's log"},
		{"ask another admin, or use `assay user`", "ask another admin"},
		{"run `assay profile` to infer some", "run a Profile to infer some"},
		{"`assay profile` says why", "the field's page says why"},
		{"`assay operation resume \\d+` does the rest", "Resume does the rest"},
		{"`assay check list` shows its checks", "its Checks tab lists them"},
		{"`assay anomaly show \\d+` names", "the anomaly's page names"},
		{`add --incremental, or leave --since out`, "choose Incremental, or leave the starting threshold empty"},
		{`use --profile smart, or leave --refresh-stale out`, "include profiling, or untick Refresh stale profiles"},
	} {
		all = append(all, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return all
})

// inPageTerms rewords the advice in a message. It works on text because most messages are stored, and the command
// line shows the same ones.
func inPageTerms(message string) string {
	if !strings.Contains(message, "--") && !strings.Contains(message, "assay ") {
		return message
	}
	for _, r := range rewordings() {
		message = r.pattern.ReplaceAllString(message, r.onPage)
	}
	return message
}
