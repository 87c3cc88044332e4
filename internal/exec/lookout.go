package exec

import (
	"math"
	"time"

	"github.com/millrace-go/millrace/internal/lower"
)

// lookout tells when a loop has ended early. A look leaves a device idle, and looking late wastes
// turns, so it balances the two. When it looks changes no result.
type lookout struct {
	*lower.Stop
	// The last look was at lookedAt, after so many turns. The next is due after more.
	lookedAt   time.Time
	turns, due int
}

// lookTime is about how long a look leaves a device idle.
const lookTime = 50 * time.Microsecond

// hasEnded is called before each turn, with the number of those before it.
func (l *lookout) hasEnded(f *frame, turns int) (bool, error) {
	if l.Stop == nil {
		return false, nil
	}
	if turns < l.due {
		f.hasLagged = true
		return false, nil
	}
	if turns > 0 {
		if err := f.report(f.registers[l.Register], l.Slot); err != nil || f.slots[l.Slot] != 0 {
			return true, err
		}
	}
	if f.mayLag && l.Lags(&f.session.limits.Limits) {
		l.setDue(turns, time.Now())
	}
	return false, nil
}

// setDue expects as many turns again.
// Looks at gaps of g then cost turns/g times lookTime, and g/2 turns are wasted.
func (l *lookout) setDue(turns int, now time.Time) {
	gap := 1
	if turns > 0 {
		turnTime := max(now.Sub(l.lookedAt)/time.Duration(turns-l.turns), time.Microsecond)
		gap += int(math.Round(math.Sqrt(2 * float64(turns) * lookTime.Seconds() / turnTime.Seconds())))
	}
	l.lookedAt, l.turns, l.due = now, turns, turns+gap
}
