// Package syntax turns WGSL text into trees. It knows the grammar and nothing of types.
package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Pos is a place in a source text.
type Pos struct {
	Source *string
	Offset int
}

// Error is a fault in source text.
type Error struct {
	// Line and Column count from 1. Columns are counted in characters.
	Line, Column int
	// Message says what is wrong and, where it can, what to write instead.
	Message string
	// Excerpt is the text around the fault, with a caret on a second line.
	Excerpt string
}

// Error returns the place, the message and the excerpt.
func (e *Error) Error() string {
	return fmt.Sprintf("wgsl:%d:%d: %s\n%s", e.Line, e.Column, e.Message, e.Excerpt)
}

// Fail abandons the work in hand, up to the nearest [Catch].
func (p Pos) Fail(format string, args ...any) {
	before, after := (*p.Source)[:p.Offset], (*p.Source)[p.Offset:]
	before = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(before)
	lead := []rune(before[strings.LastIndexByte(before, '\n')+1:])
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	const longestMessage = 300
	panic(&Error{
		Line:    strings.Count(before, "\n") + 1,
		Column:  len(lead) + 1,
		Message: shorten(fmt.Sprintf(format, args...), longestMessage),
		Excerpt: excerpt(lead, after),
	})
}

// Catch turns a [Pos.Fail] into an error. It must be deferred.
func Catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case *Error:
		*err = caught
	default:
		panic(caught)
	}
}

func excerpt(lead []rune, rest string) string {
	const reach = 60
	shown := string(lead)
	if len(lead) > reach {
		shown = "…" + string(lead[len(lead)-reach:])
	}
	line := strings.Map(blankControl, shown+shorten(rest, reach))
	return "    " + line + "\n    " + strings.Repeat(" ", utf8.RuneCountInString(shown)) + "^"
}

func blankControl(r rune) rune { return max(r, ' ') }

func shorten(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
