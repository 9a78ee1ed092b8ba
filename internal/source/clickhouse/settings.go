package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// essential are the settings without which a verdict could be wrong.
var essential = map[string]string{
	// An unmatched row would otherwise hold 0 or '', so that orphans pass.
	"join_use_nulls": "1", "cast_keep_nullable": "1", "transform_null_in": "0",
	// Replacing and Collapsing tables show stale rows otherwise.
	"final": "1", "apply_deleted_mask": "1",
	// These would give part of a result, or an old one, with no error.
	"read_overflow_mode": "throw", "read_overflow_mode_leaf": "throw",
	"result_overflow_mode": "throw", "timeout_overflow_mode": "throw",
	"group_by_overflow_mode": "throw", "sort_overflow_mode": "throw",
	"distinct_overflow_mode": "throw", "set_overflow_mode": "throw",
	"join_overflow_mode": "throw", "transfer_overflow_mode": "throw",
	"skip_unavailable_shards": "0", "limit": "0", "offset": "0",
	"use_query_cache": "0", "empty_result_for_aggregation_by_empty_set": "0", "aggregate_functions_null_for_empty": "0",
	"count_distinct_implementation": "uniqExact", "join_default_strictness": "ALL", "prefer_column_name_to_alias": "1",
	"session_timezone": "UTC", "date_time_output_format": "simple",
	"enable_extended_results_for_datetime_functions": "1",
	"output_format_decimal_trailing_zeros":           "1",
	// It would turn a chain of comparisons back into IN, which rounds its constants.
	"optimize_min_equality_disjunction_chain_length": "1000000",
}

// helpful gives the settings that are sent where the server has them and the account may change them.
func (t *transport) helpful() map[string]string {
	return map[string]string{
		"readonly": "2", "cancel_http_readonly_queries_on_client_close": "1",
		"max_execution_time": fmt.Sprint(math.Ceil((t.timeout + sqlsource.FarewellLimit).Seconds())),
		"max_query_size":     "16777216", "max_ast_elements": "2000000", "max_expanded_ast_elements": "2000000",
		"use_variant_as_common_type": "0", "output_format_json_quote_64bit_integers": "0", "precise_float_parsing": "1",
		"optimize_min_inequality_conjunction_chain_length": "1000000",
	}
}

const settingsQuery = `SELECT name, value, readonly FROM system.settings WHERE name IN ('%s')`

// negotiate finds the settings that each query must carry. An account with readonly = 1 can change none, so it
// serves only if its profile has the essential ones.
func (c *conn) negotiate(ctx context.Context) error {
	wanted := c.helpful()
	maps.Copy(wanted, essential)
	names := slices.Sorted(maps.Keys(wanted))
	changes, missing := url.Values{}, maps.Clone(essential)
	var fixed []string
	err := c.Query(ctx, fmt.Sprintf(settingsQuery, strings.Join(names, "', '")), func(cells []any) error {
		if len(cells) != 3 {
			return errNotClickHouse()
		}
		name, value, isFixed := fmt.Sprint(cells[0]), cells[1], cells[2] != "0"
		delete(missing, name)
		switch {
		case value == wanted[name], name == "readonly" && value != "0":
		case name == "max_execution_time" && value != "0": // the administrator's limit stands
		case !isFixed:
			changes.Set(name, wanted[name])
		case essential[name] != "":
			fixed = append(fixed, name+" = '"+wanted[name]+"'")
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case len(missing) > 0:
		first := slices.Min(slices.Collect(maps.Keys(missing)))
		return problem.New(problem.Invalid, "the server is too old: it has no setting %s", first).
			WithCure("upgrade ClickHouse")
	case len(fixed) > 0:
		return problem.New(problem.Forbidden, "the account may not change settings that exact results need").
			WithCure("give it readonly = 2, or put these in its profile: %s", strings.Join(fixed, ", "))
	}
	c.settings = changes
	return nil
}
