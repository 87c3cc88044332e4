package fake_test

import (
	"testing"

	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/internal/fake"
)

func TestSuite(t *testing.T) {
	// A view must hold the suite's largest table of groups, and the memory the most that it keeps.
	options := fake.Options{ViewWords: 1 << 24, StagedWords: 1 << 13, MemoryWords: 3 << 24, Work: 1 << 26}
	conformance.Run(t, fake.New(t, options))
}
