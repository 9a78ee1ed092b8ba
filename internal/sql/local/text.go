package local

import "strings"

// Literal spells text as a constant, for statements that the SQL tree cannot express.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Name spells the name of a table or column.
func Name(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Path escapes the characters of a file's path that the engine would take for wildcards.
func Path(path string) string {
	if !strings.ContainsAny(path, "[*?") {
		return path
	}
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path)
}

// List spells texts as a constant list.
func List(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
