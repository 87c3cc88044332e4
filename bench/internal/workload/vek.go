package workload

import "github.com/viterin/vek/vek32"

// vekBlock is short enough for vek's temporaries to stay in the first cache, which
// is its fastest form.
const vekBlock = 2048

// vekBlocks times a sum that vek computes block by block, with two temporaries.
func vekBlocks(sum func(x, t, u []float32) float32) Native {
	return func(d Data, threads int) func() Answer {
		spare := make(chan []float32, threads)
		for range threads {
			spare <- make([]float32, 2*vekBlock)
		}
		sumRange := func(lo, hi int) (total float64) {
			temporaries := <-spare
			for ; lo < hi; lo += vekBlock {
				n := min(vekBlock, hi-lo)
				total += float64(sum(d.Values[0][lo:lo+n], temporaries[:n], temporaries[vekBlock:][:n]))
			}
			spare <- temporaries
			return total
		}
		return func() Answer { return List[float64]{sumRanges(d.N, threads, sumRange)} }
	}
}

var vekSum = vekBlocks(func(x, t, _ []float32) float32 {
	vek32.MulNumber_Into(t, x, 2)
	vek32.AddNumber_Inplace(t, 1)
	return vek32.Sum(t)
})

var vekChain = vekBlocks(func(x, t, u []float32) float32 {
	vek32.MulNumber_Into(t, x, 1.5)
	vek32.AddNumber_Inplace(t, 0.25)
	vek32.Mul_Into(u, t, t)
	vek32.SubNumber_Inplace(u, 0.5)
	vek32.MulNumber_Inplace(u, 0.75)
	vek32.AddNumber_Inplace(u, 2)
	return vek32.Dot(u, u) * 0.125
})

var vekExpLog = vekBlocks(func(x, t, u []float32) float32 {
	vek32.Mul_Into(t, x, x)
	vek32.Neg_Inplace(t)
	vek32.Exp_Inplace(t)
	vek32.Abs_Into(u, x)
	vek32.AddNumber_Inplace(u, 1)
	vek32.Log_Inplace(u)
	return vek32.Dot(t, u)
})
