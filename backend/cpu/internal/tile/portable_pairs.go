package tile

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// four is some lanes, whose sums stay in registers.
type four[F float] [4]F

// adder adds to sums the terms of a row with four lanes of the panel, which lie at some offsets.
type adder[F float] func(p *handler.Pairs, sums four[F], row *F, lanes [4]int) four[F]

func addProducts[F float](p *handler.Pairs, sums four[F], row *F, lanes [4]int) four[F] {
	a, b, c, d := sums[0], sums[1], sums[2], sums[3]
	for k := range p.Depth {
		x, y := after[F](p.Panel, k*p.PanelStep), *after[F](row, k*p.DepthStep)
		a, b = *after[F](x, lanes[0])*y+a, *after[F](x, lanes[1])*y+b
		c, d = *after[F](x, lanes[2])*y+c, *after[F](x, lanes[3])*y+d
	}
	return four[F]{a, b, c, d}
}

func addDifferences[F float](p *handler.Pairs, sums four[F], row *F, lanes [4]int) four[F] {
	a, b, c, d := sums[0], sums[1], sums[2], sums[3]
	for k := range p.Depth {
		x, y := after[F](p.Panel, k*p.PanelStep), *after[F](row, k*p.DepthStep)
		e, f := *after[F](x, lanes[0])-y, *after[F](x, lanes[1])-y
		g, h := *after[F](x, lanes[2])-y, *after[F](x, lanes[3])-y
		a, b, c, d = e*e+a, f*f+b, g*g+c, h*h+d
	}
	return four[F]{a, b, c, d}
}

// eachFour visits the sums of each row once, at most four at a time. Spare lanes repeat the last.
func eachFour[F float](p *handler.Pairs, visit func(line, lane int, sums []F, row *F, lanes [4]int)) {
	const half = PairRows / 2
	size, done := int(unsafe.Sizeof(F(0))), -1
	for line := range p.Blocks * PairRows {
		block, later, step := line/PairRows, line%PairRows/half, line%half
		at := block*p.BlockSums + later*p.LaterSums + step*p.SumStep
		if at <= done { // the halves overlap
			continue
		}
		done = at
		row := after[F](p.Rows, block*(p.BlockRows+p.Depth*p.DepthStep)+later*p.LaterRows+step*p.RowStep)
		sums := unsafe.Slice(after[F](p.Sums, at), 4*p.Words/size)
		for lane := 0; lane < len(sums); lane += 4 {
			var lanes [4]int
			for k := range lanes {
				lanes[k] = min(lane+k, len(sums)-1) * size
			}
			visit(line, lane, sums[lane:min(lane+4, len(sums))], row, lanes)
		}
	}
}

func summing[F float](add adder[F]) PairKernel {
	return func(p *handler.Pairs) {
		eachFour(p, func(_, _ int, sums []F, row *F, lanes [4]int) {
			var found four[F]
			copy(found[:], sums[:p.Continues*len(sums)])
			found = add(p, found, row, lanes)
			copy(sums, found[:])
		})
	}
}

func sumIntegers(p *handler.Pairs) {
	eachFour(p, func(_, _ int, sums []float32, row *float32, lanes [4]int) {
		found, integers := addProducts(p, four[float32]{}, row, lanes), As[int32](sums)
		for k, earlier := range integers {
			integers[k] = int32(p.Continues)*earlier + int32(found[k])
		}
	})
}

func scoring(add adder[float32]) PairKernel {
	return func(p *handler.Pairs) {
		lowest, offsets := unsafe.Slice(p.Lowest, p.Words), unsafe.Slice(p.Offsets, p.Blocks*PairRows)
		eachFour(p, func(line, lane int, scores []float32, row *float32, lanes [4]int) {
			found := add(p, four[float32]{}, row, lanes)
			for k := range scores {
				if scores[k] = found[k]*p.Sign + offsets[line]; scores[k] < lowest[lane+k] {
					lowest[lane+k] = scores[k]
				}
			}
		})
	}
}
