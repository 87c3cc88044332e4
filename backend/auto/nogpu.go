//go:build !(cgo && (linux || darwin || windows) && (amd64 || arm64)) || nogpu

package auto

import "errors"

func openGPU(Options) (g gpu, integrated bool, err error) {
	const reason = "this program was built without cgo, with the tag nogpu, or for a system that the binding lacks"
	return nil, false, errors.New(reason)
}

func isLost(error) bool { return false }
