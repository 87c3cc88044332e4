package syntax

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	number
	symbol
)

type token struct {
	kind tokenKind
	text string
	pos  Pos
}

func (t token) String() string {
	if t.kind == end {
		return "the end of the text"
	}
	return "`" + t.text + "`"
}

// symbols lists the longer before the shorter.
var symbols = strings.Fields(`<<= >>= -> && || == != <= >= << >> ++ -- += -= *= /= %= &= |= ^=
	+ - * / % & | ^ ~ ! < > = ( ) [ ] { } , ; : . @ ?`)

const (
	decimalFloat = `(\d*\.\d+|\d+\.)([eE][+-]?\d+)?(l?f|h)?|\d+[eE][+-]?\d+(l?f|h)?`
	hexFloat     = `0[xX]((\h*\.\h+|\h+\.)([pP][+-]?\d+(l?f|h)?)?|\h+[pP][+-]?\d+(l?f|h)?)`
	whole        = `0[xX]\h+(l?[iu])?|(0|[1-9]\d*)(l?[iuf]|h)?`
)

var numberPattern = regexp.MustCompile(
	strings.ReplaceAll(`^(`+hexFloat+`|`+decimalFloat+`|`+whole+`)`, `\h`, `[0-9a-fA-F]`))

const byteOrderMark = "\ufeff"

type lexer struct{ at Pos }

func (l *lexer) rest() string { return (*l.at.Source)[l.at.Offset:] }

func (l *lexer) take(kind tokenKind, length int) token {
	t := token{kind, l.rest()[:length], l.at}
	l.at.Offset += length
	return t
}

func (l *lexer) next() token {
	l.skipBlanks()
	rest := l.rest()
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return l.take(end, 0)
	case startsName(first):
		return l.take(word, nameLength(rest))
	case isDigit(rest[0]) || len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]):
		return l.number()
	case first == 0 || first == utf8.RuneError && size == 1:
		l.at.Fail("the text is not UTF-8; if it is a file, save it as UTF-8, not UTF-16")
	case first == '#':
		l.at.Fail("WGSL has no preprocessor, and its comments start with //")
	}
	for _, s := range symbols {
		if strings.HasPrefix(rest, s) {
			return l.take(symbol, len(s))
		}
	}
	l.at.Fail("unexpected character %#U", first)
	return token{}
}

func (l *lexer) number() token {
	rest := l.rest()
	length := len(numberPattern.FindString(rest))
	if extra := nameLength(rest[length:]); extra > 0 {
		l.at.Fail("`%s` is not a number: WGSL has no leading zeros, binary or `_`, "+
			"and its suffixes are f, i, u, lf, li and lu", rest[:length+extra])
	}
	return l.take(number, length)
}

func (l *lexer) skipBlanks() {
	for {
		rest := strings.TrimLeftFunc(l.rest(), unicode.IsSpace)
		l.at.Offset = len(*l.at.Source) - len(rest)
		switch {
		case strings.HasPrefix(rest, byteOrderMark): // files that were joined have one each
			l.at.Offset += len(byteOrderMark)
		case strings.HasPrefix(rest, "//"):
			length := strings.IndexAny(rest, "\n\v\f\r\u0085\u2028\u2029")
			if length < 0 {
				length = len(rest)
			}
			l.at.Offset += length
		case strings.HasPrefix(rest, "/*"):
			l.skipBlockComment()
		default:
			return
		}
	}
}

func (l *lexer) skipBlockComment() {
	start := l.at
	l.at.Offset += 2
	for depth := 1; depth > 0; {
		switch rest := l.rest(); {
		case rest == "":
			start.Fail("this comment is never closed")
		case strings.HasPrefix(rest, "/*"):
			depth++
			l.at.Offset += 2
		case strings.HasPrefix(rest, "*/"):
			depth--
			l.at.Offset += 2
		default:
			l.at.Offset++
		}
	}
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func startsName(r rune) bool { return r == '_' || unicode.In(r, unicode.Letter, unicode.Nl) }

func nameLength(text string) int {
	inName := func(r rune) bool { return startsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
	return len(text) - len(strings.TrimLeftFunc(text, inName))
}

// IsName reports whether an expression can use text as a name.
func IsName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return startsName(first) && nameLength(text) == len(text) && !keywords[text]
}
