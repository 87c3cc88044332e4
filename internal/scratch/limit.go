package scratch

import (
	"fmt"
	"sync"
)

var installed = sync.OnceValue(installedBytes)

// Check returns an error if n words are more than the machine has. Go ends the process when it cannot allocate.
func Check(n int) error {
	const surelyFits = 1 << 26
	if n > surelyFits && 4*uint64(n) > installed() {
		return fmt.Errorf("%d bytes are more than the %d that this machine can hold", 4*uint64(n), installed())
	}
	return nil
}
