//go:build purego || !(amd64 || arm64)

package tile

func native() []*ISA { return nil }
