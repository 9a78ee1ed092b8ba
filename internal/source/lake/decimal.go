package lake

import (
	"fmt"
	"strings"
)

// DecimalType gives the DuckDB type of decimal(10,2), as both formats spell it, and is false for any other type.
func DecimalType(name string) (string, bool) {
	var precision, scale int
	_, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	return fmt.Sprintf("DECIMAL(%d,%d)", precision, scale), err == nil
}
