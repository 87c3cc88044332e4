package gpu

import (
	"time"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// firstBatch returns as many of commands as make one submission: about a window's work, and
// within the driver's limits, even with stamps.
func firstBatch(commands []command, windowWork float64) []command {
	work, words := 0.0, 0
	for k := range commands {
		words += commands[k].UniformRoom()
		if work > windowWork && commands[k].work > 0 || words > driver.MaxUniformWords/2 || k == driver.MaxCommands/2 {
			return commands[:k]
		}
		work += commands[k].work
	}
	return commands
}

// submit hands the GPU a batch whose pipelines have compiled. The lock is held.
func (d *device) submit(batch []command) error {
	defer func() { d.encoded = emptied(d.encoded) }()
	work := 0.0
	for k := range batch {
		c := &batch[k]
		if c.pipeline != nil {
			c.Pipeline = c.pipeline.compiled
		}
		if !c.isGuess {
			work += c.work
		}
		d.encoded = append(d.encoded, c.Command)
	}
	madeAt := time.Now()
	if err := d.driver.Submit(d.encoded); err != nil {
		return err
	}
	d.pace.inFlight = append(d.pace.inFlight, submission{number: d.driver.Submitted(), work: work, madeAt: madeAt})
	return nil
}
