package reconcile

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
)

// unreadable stands between the place and the cause in the message of a broken row or file.
const unreadable = " cannot be read: "

// Damage is the judgement on what could not be read, of files that were each read to their end.
func Damage(damage source.Damage, entire []string) Judgement {
	rows := Part{Entire: entire, Result: scan.CheckResult{Failing: &damage.RowCount}}
	rows.Result.Outcome = scan.Evaluation{Completed: true, Failed: damage.RowCount > 0}.Outcome()
	if damage.RowCount > 0 {
		rows.Result.Message = console.Count(damage.RowCount, "row") + " cannot be read"
	}
	for _, row := range damage.Rows {
		record := scan.Record{Digest: fmt.Sprintf("line:%d:%s", row.Line, row.File)}
		example := scan.Example{File: row.File, Line: row.Line, Record: record}
		rows.Result.Examples = append(rows.Result.Examples, example)
		rows.causes = append(rows.causes, fmt.Sprintf("%s:%d%s%s", row.File, row.Line, unreadable, row.Cause))
	}
	judgement := Judgement{Parts: []Part{rows}}
	for _, file := range damage.Files {
		judgement.Parts = append(judgement.Parts, Part{File: file.Path, Result: scan.CheckResult{
			Outcome: scan.Evaluation{Completed: true, Failed: true}.Outcome(), Shape: true,
			Message: file.Path + unreadable + file.Cause,
		}})
	}
	return judgement
}
