package checkfile

// key is one key of the format. The parser and the JSON Schema are both made from these lists.
type key struct {
	name string
	hint string
}

func fileKeys() []key {
	return []key{
		{"version", "the version of the format"},
		{"id", "the name under which this file owns its checks; by default its base name"},
		{"owner", "who answers for the datastore, and for all in it that has no owner of its own"},
		{"containers", "settings and checks, by the name of a table, view or file pattern"},
		{"templates", "checks for every container that matches, now or later"},
		{"anchors", "a place for YAML anchors; nothing here is applied"},
	}
}

func containerKeys() []key {
	return []key{
		{"description", "what the container holds"},
		{"owner", "who answers for it; its incidents go to them"},
		{"tags", "tags, which pass to its fields and checks"},
		{"key", "the fields that identify a record"},
		{"incremental", "the field by which new rows are known"},
		{"lookback", "how far before its starting point an incremental scan reads, such as 15m"},
		{"loads", "what a load is and which fields divide it into segments, or off"},
		{"query", "one read-only SELECT that defines a computed container"},
		{"fields", "settings by field name"},
		{"checks", "the container's checks"},
		{"glob", "the files of the pattern, relative to the datastore's root"},
		{"files", "judge all files together, the latest, or each on its own"},
		{"encoding", "the encoding of text files, such as windows-1252"},
		{"separator", "the character between cells"},
		{"header_row", "the header's row, counted from 1; 0 means no header"},
		{"units_row", "the row below the header gives units, and is no record"},
		{"footer_rows", "how many rows below the table are notes"},
		{"records", "the member of a JSON document that holds the records"},
		{"date_order", "the order of day, month and year in dates"},
		{"decimal_mark", "the mark before the fraction of a number"},
		{"null_values", "cell texts that mean NULL"},
		{"trim", "drop the spaces round cells"},
		{"types", "the types of a text file's fields, by field name"},
	}
}

func fieldKeys() []key {
	return []key{
		{"description", "what the field holds"},
		{"tags", "tags, which pass to its checks"},
		{"masked", "store and show its values only as their shape"},
	}
}

func templateKeys() []key {
	return []key{
		{"name", "unique in the file"},
		{"containers", "wildcards for the names of the containers"},
		{"tags", "containers with one of these tags"},
		{"exclude", "wildcards for containers to leave out"},
		{"fields", "wildcards for the fields that a check without a field is made for"},
		{"field_tags", "fields with one of these tags"},
		{"checks", "the checks to put on each container"},
	}
}

// checkKeys are those that every check has beside its rule's parameters.
func checkKeys() []key {
	return []key{
		{"rule", "the rule type"},
		{"name", "unique in the container; made from the rule and its fields when left out"},
		{"description", "why the check exists"},
		{"owner", "who answers for it, in place of its container's owner"},
		{"tags", "tags by which a scan can select it"},
		{"status", "a draft is kept but not scanned"},
	}
}

func names(keys []key) []string {
	list := make([]string, len(keys))
	for i, k := range keys {
		list[i] = k.name
	}
	return list
}

func fileModes() []string    { return []string{"all", "latest", "each"} }
func dateOrders() []string   { return []string{"dmy", "mdy", "ymd"} }
func decimalMarks() []string { return []string{".", ","} }
func statuses() []string     { return []string{string(Active), string(Draft)} }
