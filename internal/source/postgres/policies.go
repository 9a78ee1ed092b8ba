package postgres

import "github.com/assay-dq/assay/internal/base/schema"

// rowSecurity names the setting by which a person accepts that policies hide rows.
const rowSecurity = "row_security"

// policyState says of the table l whether row-level security is "off" for the account, "open" because a policy shows
// it every row and none restricts that, or "hiding".
const policyState = `CASE WHEN NOT row_security_active(l.oid) THEN 'off' WHEN (
    SELECT bool_or(p.polpermissive AND pg_get_expr(p.polqual, p.polrelid) = 'true')
      AND bool_and(p.polpermissive OR coalesce(pg_get_expr(p.polqual, p.polrelid), 'true') = 'true')
    FROM pg_policy p WHERE p.polrelid = l.oid AND p.polcmd IN ('r', '*')
      AND EXISTS (SELECT FROM unnest(p.polroles) r WHERE CASE WHEN r = 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
  ) THEN 'open' ELSE 'hiding' END`

// openPolicyMemo is the memo of a table whose policies show the account every row.
const openPolicyMemo = `"open policy"`

const policyCure = "give the account BYPASSRLS, or add row_security=on to the URL to judge only the rows that it is shown"

// notePolicies keeps a table from passing on the rows that are left when policies have hidden the others.
func notePolicies(c *schema.Container, state string) {
	switch {
	case state == "open":
		c.Memo = []byte(openPolicyMemo)
	case state == "hiding" && c.Unloadable == "":
		c.Unloadable = "row-level security may hide rows from the account; add a policy that shows it all, " +
			policyCure
	}
}
