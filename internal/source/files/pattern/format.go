// Package pattern groups the files of a datastore into containers, and names them, by their paths alone.
package pattern

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Format is a kind of file, spelled as it is in a container's name.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	Text      Format = "txt"
	Data      Format = "dat" // delimited text whose name does not say so
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	Parquet   Format = "parquet"
	Avro      Format = "avro"
	Workbook  Format = "xlsx"
)

var formatByExtension = map[string]Format{
	".csv": CSV, ".tsv": TSV, ".tab": TSV, ".txt": Text, ".psv": Text, ".dat": Data,
	".json": JSON, ".geojson": JSON, ".jsonl": JSONLines, ".ndjson": JSONLines, ".jsonlines": JSONLines,
	".parquet": Parquet, ".parq": Parquet, ".pq": Parquet, ".avro": Avro, ".xlsx": Workbook, ".xlsm": Workbook,
}

// compressions are the extensions of the compressed files that are read.
var compressions = []string{".gz", ".gzip", ".bz2", ".zst", ".zstd", ".xz"}

// unsupported are the extensions of data files that Assay cannot read, and of archives that may hold some.
var unsupported = strings.Fields(`
	.orc .arrow .arrows .feather .ipc .bson .msgpack .cbor .xml .pkl .pickle .npy .npz .h5 .hdf5 .nc .mat
	.xls .xlsb .ods .fods .numbers .dbf .mdb .accdb .db .sqlite .sqlite3 .duckdb .gpkg
	.sas7bdat .xpt .sav .zsav .dta .rds .rda .rdata .qvd .hyper
	.zip .7z .rar .tar .tgz .tbz2 .txz .lz4 .lzma .lz .lzo .br .snappy .sz .deflate .z .gpg .pgp .age .enc`)

// fileName is a file's name, taken apart.
type fileName struct {
	stem   string
	format Format
	// unread is the extension, or several, that keeps a data file from being read.
	unread string
}

func parseName(file string) fileName {
	name, wrappers := fileName{stem: path.Base(file)}, ""
	for {
		extension := strings.ToLower(path.Ext(name.stem))
		if slices.Contains(unsupported, extension) {
			name.unread = extension + wrappers
		} else if !slices.Contains(compressions, extension) {
			break
		}
		name.stem, wrappers = name.stem[:len(name.stem)-len(extension)], extension+wrappers
	}
	extension := path.Ext(name.stem)
	name.format = formatByExtension[strings.ToLower(extension)]
	isBare := strings.Trim(extension, ".0123456789") == ""
	switch {
	case name.format == "" && isBare && name.unread == "" &&
		(wrappers != "" || isPart(name.stem) || isHivePart(name.stem)):
		name.format = Data
		return name
	case name.format == "" && wrappers != "":
		return name
	case wrappers != "" && (name.format == Parquet || name.format == Avro || name.format == Workbook):
		name.unread = strings.ToLower(extension) + wrappers
	}
	name.stem = strings.TrimSuffix(name.stem, extension)
	return name
}

// isHivePart recognises the files that Hive writes, such as 000000_0.
func isHivePart(name string) bool {
	task, attempt, _ := strings.Cut(name, "_")
	return len(task) == 6 && attempt != "" && strings.Trim(task+attempt[:1], "0123456789") == ""
}

// Split parts a file's name into its stem and its format, which is empty where the name tells none that is read.
func Split(file string) (stem string, format Format) {
	name := parseName(file)
	if name.unread != "" {
		return name.stem, ""
	}
	return name.stem, name.format
}

// Unsupported gives the extension of a data file that Assay cannot read, and "" for any other file.
func Unsupported(file string) string { return parseName(file).unread }

// DeltaLog is the folder that says which of a Delta table's files are current.
const DeltaLog = "_delta_log"

// stateFile is Assay's own database, which may lie below a datastore's folder.
const stateFile = "assay.db"

// IsIgnored reports whether a file or folder of this name is hidden, or a marker or a leftover of some tool.
func IsIgnored(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "Thumbs.db" || name == stateFile ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=") && name != DeltaLog
}

// isProse recognises the notes that lie beside data.
func isProse(stem string, format Format) bool {
	documents := []string{"readme", "license", "licence", "notice", "changelog", "requirements"}
	return format == Text && slices.Contains(documents, strings.ToLower(stem))
}

// Key is a value that a key=value folder gives to all the records below it. An empty value is NULL.
type Key struct{ Name, Value string }

// Keys gives the keys of the folders that a file lies in.
func Keys(file string) []Key {
	var keys []Key
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		name, value, ok := strings.Cut(folder, "=")
		if !ok || name == "" {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil && utf8.ValidString(plain) {
			value = plain
		}
		if value == NullKey {
			value = ""
		}
		keys = append(keys, Key{name, value})
	}
	return keys
}

// NullKey is the value in the name of a key=value folder that stands for NULL.
const NullKey = "__HIVE_DEFAULT_PARTITION__"
