// Package flowbeam runs flows on Apache Beam, for data that outgrows one machine.
//
// Data travels as a PCollection of [Block], which [ReadRaw], [ReadNpy] and [Batch] make. [Map], [Reduce] and
// [ReducePerKey] run a flow on it. A flow cannot be sent to a worker, but workers run the same binary, so the
// function that builds it is registered under a name:
//
//	var mean = flowbeam.RegisterReduction("mean", func(x flow.Flow[float32], m *float32) []flow.Output {
//		return []flow.Output{x.Mean().To(m)}
//	})
//
//	blocks, err := flowbeam.ReadNpy[float32](s, "/data/*.npy", flowbeam.Options{})
//	result, err := flowbeam.Reduce(s, mean, blocks)
//
// Each worker opens the auto backend once, and runs all blocks on that.
package flowbeam
