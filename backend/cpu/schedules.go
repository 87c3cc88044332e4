package cpu

import "github.com/millrace-go/millrace/fuse"

// scheduleFor returns what runs all jobs of a kernel: the first in a table that suits it.
func scheduleFor(k *kernel) func(*job) {
	kind := k.Kind()
	for _, s := range []struct {
		suits bool
		run   func(*job)
	}{
		{k.Stages != nil, (*job).runStages},
		{k.Term != nil, (*job).pairs},
		{kind == fuse.Fold, (*job).fold},
		{kind == fuse.Store, (*job).store},
		{kind == fuse.Scan, (*job).scan},
		{kind == fuse.Roll, (*job).roll},
		{kind == fuse.Compact, (*job).compact},
		{kind == fuse.Tally, (*job).tally},
		{kind == fuse.Combine, (*job).combine},
		{kind == fuse.Best, (*job).best},
		{kind == fuse.Sort, (*job).sort},
	} {
		if s.suits {
			return s.run
		}
	}
	panic("cpu: no schedule suits a kernel")
}
