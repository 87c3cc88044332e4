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

// symbols holds those that start with each byte, the longer before the shorter.
var symbols = func() (byStart [256][]string) {
	for _, s := range strings.Fields(`<<= >>= -> && || == != <= >= << >> ++ -- += -= *= /= %= &= |= ^=
		+ - * / % & | ^ ~ ! < > = ( ) [ ] { } , ; : . @ ?`) {
		byStart[s[0]] = append(byStart[s[0]], s)
	}
	return byStart
}()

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
	for _, s := range symbols[rest[0]] {
		if strings.HasPrefix(rest, s) {
			return l.take(symbol, len(s))
		}
	}
	l.at.Fail("unexpected character %#U", first)
	return token{}
}

func (l *lexer) number() token {
	rest := l.rest()
	if length := nameLength(rest); isPlainWhole(rest[:length]) && !strings.HasPrefix(rest[length:], ".") {
		return l.take(number, length) // most are, and the pattern is slow
	}
	length := len(numberPattern.FindString(rest))
	if extra := nameLength(rest[length:]); extra > 0 {
		l.at.Fail("`%s` is not a number: WGSL has no leading zeros, binary or `_`, "+
			"and its suffixes are f, i, u, lf, li and lu", rest[:length+extra])
	}
	return l.take(number, length)
}

// isPlainWhole reports whether text is a decimal whole number, perhaps with the suffix u.
func isPlainWhole(text string) bool {
	digits := strings.TrimSuffix(text, "u")
	return digits == "0" || digits != "" && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || r > unicode.MaxASCII && unicode.Is(unicode.Nl, r)
}

func nameLength(text string) int {
	for k, r := range text {
		if !startsName(r) && !unicode.IsDigit(r) && (r <= unicode.MaxASCII || !unicode.IsMark(r)) {
			return k
		}
	}
	return len(text)
}

// IsName reports whether an expression can use text as a name.
func IsName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return startsName(first) && nameLength(text) == len(text) && !keywords[text]
}
