//go:build !(cgo && (linux || darwin || windows) && (amd64 || arm64))

package auto

import "errors"

func openGPU(Options) (g gpu, integrated bool, err error) {
	return nil, false, errors.New("this program was built without cgo, or for a system that the WebGPU binding lacks")
}

func isLost(error) bool { return false }
