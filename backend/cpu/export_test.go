package cpu

// Scored returns how many points the searches of a backend have scored exactly, and by a screen.
func Scored(b *Backend) (exactly, screened int) {
	return int(b.scored[exactScores].Load()), int(b.scored[distanceScores].Load() + b.scored[productScores].Load())
}
