// Package automaton tests text against an RE2 pattern with one table look-up for each character. It is several times
// faster on short cells than a general engine, because it only answers yes or no and has nothing to set up for a call.
package automaton

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// A state's number is the offset of its row in the table. Three numbers that no row has mean something else.
	unknown = 0
	matched = -1
	failed  = -2
	start   = utf8.RuneSelf

	// maxStates bounds the memory that a pattern takes. Past it, what was learned is forgotten.
	maxStates = 4096
	maxWidth  = 1 << 16
	textEdge  = -1
)

// Matcher builds its states as the texts need them. It is not safe for concurrent use.
type Matcher struct {
	program *syntax.Prog
	// anchored means that a match can only begin where the text does, and looksBack that the pattern asks about the
	// edges of lines or words.
	anchored, looksBack bool
	states              []state
	byKey               map[string]int32
	// ascii holds a row of next states for each state, and wide those on other characters.
	ascii []int32
	wide  map[[2]int32]int32
}

// state is where the threads of the pattern stand after some text.
type state struct {
	threads []uint32
	// previous stands for the last character, as far as anchors and word boundaries tell characters apart.
	previous     rune
	matchesAtEnd bool
}

// Compile reads a pattern, which matches anywhere unless it is anchored.
func Compile(pattern string) (*Matcher, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	m := &Matcher{program: program, anchored: program.StartCond()&syntax.EmptyBeginText != 0}
	m.looksBack = slices.ContainsFunc(program.Inst, func(step syntax.Inst) bool {
		return step.Op == syntax.InstEmptyWidth &&
			syntax.EmptyOp(step.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
	})
	m.forget()
	return m, nil
}

func (m *Matcher) forget() {
	m.states, m.ascii = make([]state, 1), make([]int32, utf8.RuneSelf)
	m.byKey, m.wide = map[string]int32{}, map[[2]int32]int32{}
	m.stateOf(nil, textEdge)
}

// Match reports whether the pattern matches the text.
func (m *Matcher) Match(text []byte) bool {
	at, table := int32(start), m.ascii
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			if next := table[at+int32(c)]; next > unknown {
				// While the state stays, no look-up waits for the one before it.
				for i++; next == at && i < len(text) && text[i] < utf8.RuneSelf && table[at+int32(text[i])] == at; {
					i++
				}
				at = next
				continue
			} else if next != unknown {
				return next == matched
			}
		}
		c, size := utf8.DecodeRune(text[i:])
		if at = m.step(at, c); at < unknown {
			return at == matched
		}
		table, i = m.ascii, i+size
	}
	return m.states[at/utf8.RuneSelf].matchesAtEnd
}

func (m *Matcher) step(at int32, c rune) int32 {
	var next int32
	if c < utf8.RuneSelf {
		next = m.ascii[at+c]
	} else {
		next = m.wide[[2]int32{at, c}]
	}
	if next != unknown {
		return next
	}
	from := m.states[at/utf8.RuneSelf]
	if len(m.states) >= maxStates || len(m.wide) >= maxWidth {
		m.forget()
		at = m.stateOf(from.threads, from.previous)
	}
	switch threads, done := m.advance(from, c); {
	case done:
		next = matched
	case m.anchored && len(threads) == 0:
		next = failed
	default:
		next = m.stateOf(threads, m.representative(c))
	}
	if c < utf8.RuneSelf {
		m.ascii[at+c] = next
	} else {
		m.wide[[2]int32{at, c}] = next
	}
	return next
}

func (m *Matcher) representative(c rune) rune {
	switch {
	case !m.looksBack:
		return ' '
	case c == '\n':
		return c
	case syntax.IsWordChar(c):
		return 'a'
	}
	return ' '
}

func (m *Matcher) stateOf(threads []uint32, previous rune) int32 {
	key := []byte{byte(previous)}
	for _, thread := range threads {
		key = binary.LittleEndian.AppendUint32(key, thread)
	}
	if at, ok := m.byKey[string(key)]; ok {
		return at
	}
	added := state{threads: threads, previous: previous}
	_, added.matchesAtEnd = m.advance(added, textEdge)
	at := int32(len(m.ascii))
	m.states, m.ascii = append(m.states, added), append(m.ascii, make([]int32, utf8.RuneSelf)...)
	m.byKey[string(key)] = at
	return at
}

// advance moves a state's threads, and a new one from the pattern's start, over a character. done means that one
// of them reached a match before it.
func (m *Matcher) advance(from state, c rune) (threads []uint32, done bool) {
	context := syntax.EmptyOpContext(from.previous, c)
	pending := append(slices.Clone(from.threads), uint32(m.program.Start))
	seen := make([]bool, len(m.program.Inst))
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch step := &m.program.Inst[at]; step.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, step.Out, step.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, step.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(step.Arg)&^context == 0 {
				pending = append(pending, step.Out)
			}
		default:
			if c != textEdge && step.MatchRune(c) {
				threads = append(threads, step.Out)
			}
		}
	}
	slices.Sort(threads)
	return slices.Compact(threads), false
}
