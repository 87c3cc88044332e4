package tile

import "math"

// Sum adds float64s and keeps what rounding takes, so that its error does not grow with their number.
type Sum struct{ total, lost float64 }

// Add adds x.
func (s *Sum) Add(x float64) {
	total := s.total + x
	ofX := total - s.total
	s.lost += (s.total - (total - ofX)) + (x - ofX)
	s.total = total
}

// AddRoughly is Add for an x with far fewer digits than a float64 has.
func (s *Sum) AddRoughly(x float64) { s.total += x }

// Value returns the sum. It is infinite or NaN where plain addition would make it so.
func (s *Sum) Value() float64 {
	if math.IsNaN(s.lost) {
		return s.total
	}
	return s.total + s.lost
}
