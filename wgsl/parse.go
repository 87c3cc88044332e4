package wgsl

import "github.com/millrace-go/millrace/wgsl/internal/syntax"

// Parse is [Define] that checks a declaration only when something uses it. It is for large
// libraries that a test has given to Define, and of which a program needs little.
func Parse(source string) (lib *Lib, err error) {
	defer syntax.Catch(&err)
	m := module{}
	m.add(syntax.Module(source))
	return &Lib{id: libCount.Add(1), module: m}, nil
}
