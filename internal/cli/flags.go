package cli

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
)

func flagError(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return problem.New(problem.Invalid, "--%s cannot be %q", invalid.GetFlag().Name, invalid.GetValue()).
			WithCure("%s", valueCure(invalid))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if nearest := problem.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
			return problem.New(problem.Invalid, "%w", err).WithCure("did you mean --%s?", nearest)
		}
	}
	return problem.New(problem.Invalid, "%w", err).WithCure("see %s --help", command.CommandPath())
}

func valueCure(invalid *pflag.InvalidValueError) string {
	switch _, fromStrconv := errors.AsType[*strconv.NumError](invalid); {
	case !fromStrconv:
		return invalid.Unwrap().Error()
	case invalid.GetFlag().Value.Type() == "bool":
		return "give true or false"
	}
	return "give a whole number"
}

// funcValue is a flag that hands each of its values to a function.
type funcValue struct {
	kind string
	text string
	set  func(string) error
}

func (v *funcValue) String() string { return v.text }
func (v *funcValue) Type() string   { return v.kind }

func (v *funcValue) Set(text string) error {
	v.text = text
	return v.set(text)
}

func funcFlag(command *cobra.Command, name, kind, usage string, set func(string) error) {
	command.Flags().Var(&funcValue{kind: kind, set: set}, name, usage)
}

func wordFlag[W ~string](command *cobra.Command, name, usage string, words []W, take func(W)) {
	valid := lists.Strings(words)
	funcFlag(command, name, "WORD", usage+": "+strings.Join(valid, ", "), func(text string) error {
		if !slices.Contains(valid, text) {
			return errors.New(problem.Suggest(text, valid))
		}
		take(W(text))
		return nil
	})
	completions := cobra.FixedCompletions(valid, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(name, completions) // the flag was just added
}

// choiceFlag takes one of some words.
func choiceFlag[W ~string](command *cobra.Command, into *W, name, usage string, words ...W) {
	wordFlag(command, name, usage, words, func(word W) { *into = word })
	command.Flags().Lookup(name).DefValue = string(*into)
}

// choicesFlag repeats, and also takes several words with commas between them.
func choicesFlag[W ~string](command *cobra.Command, into *[]W, name, usage string, words ...W) {
	wordFlag(command, name, usage, words, func(word W) { *into = append(*into, word) })
	value := command.Flags().Lookup(name).Value.(*funcValue)
	takeOne := value.set
	value.set = func(text string) error { return errors.Join(lists.Map(strings.Split(text, ","), takeOne)...) }
}

// textsFlag repeats. A comma is part of a value, since names can hold one.
func textsFlag(command *cobra.Command, into *[]string, name, kind, usage string) {
	funcFlag(command, name, kind, usage+"; repeats", func(text string) error {
		if text == "" {
			return errors.New("give it a value, or leave it out")
		}
		*into = append(*into, text)
		return nil
	})
}

// pairsFlag repeats, and takes NAME=VALUE.
func pairsFlag(command *cobra.Command, name, kind, usage string, take func(name, value string) error) {
	funcFlag(command, name, kind, usage+"; repeats", func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if !found || key == "" {
			return errors.New("write it as " + kind)
		}
		return take(key, value)
	})
}

// countFlag leaves nil in place when it is not given.
func countFlag(command *cobra.Command, into **int, name, usage string) {
	funcFlag(command, name, "N", usage, func(text string) error {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return errors.New("give a whole number, 0 or more")
		}
		*into = &n
		return nil
	})
}

// switchFlag takes --name and --name=false, and leaves nil in place when it is not given.
func switchFlag(command *cobra.Command, into **bool, name, usage string) {
	funcFlag(command, name, "bool", usage, func(text string) error {
		on, err := strconv.ParseBool(text)
		*into = &on
		return err
	})
	command.Flags().Lookup(name).NoOptDefVal = "true"
}

// optionalFlag leaves nil in place when it is not given, so that an empty text can clear a setting.
func optionalFlag(command *cobra.Command, into **string, name, kind, usage string) {
	funcFlag(command, name, kind, usage, func(text string) error {
		*into = &text
		return nil
	})
}

func durationFlag(command *cobra.Command, name, usage string, take func(time.Duration)) {
	funcFlag(command, name, "DURATION", usage, func(text string) error {
		span, err := rule.ParseDuration(text)
		if err != nil {
			return errors.New("write a number and a unit, as in 90s, 30m or 2d")
		}
		take(span)
		return nil
	})
}

// overlay sets in stored the parts of given that are not empty, which are those that its JSON holds.
func overlay[T any](stored *T, given T) error {
	encoded, err := json.Marshal(given)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, stored)
}

func putInto[V ~string](values *map[string]V) func(name, value string) error {
	return func(name, value string) error {
		if *values == nil {
			*values = map[string]V{}
		}
		(*values)[name] = V(value)
		return nil
	}
}

// onceValue is a flag that refuses a second value.
type onceValue struct {
	pflag.Value
	isSet bool
}

func (v *onceValue) Set(text string) error {
	if v.isSet && text != v.String() {
		return errors.New("give it only once")
	}
	v.isSet = true
	return v.Value.Set(text)
}

// refuseSecondPaths keeps a flag that names one place to write from dropping all but the last of several.
func refuseSecondPaths(command *cobra.Command) {
	for _, name := range []string{"output", "failed-rows", "passed-rows"} {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Value.Type() == "string" {
			flag.Value = &onceValue{Value: flag.Value}
		}
	}
	for _, child := range command.Commands() {
		refuseSecondPaths(child)
	}
}
