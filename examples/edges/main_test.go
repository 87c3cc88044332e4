package main

import (
	"image"
	"math"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
)

func clamped(picture *image.RGBA, x, y int) []uint8 {
	x, y = min(max(x, 0), picture.Rect.Dx()-1), min(max(y, 0), picture.Rect.Dy()-1)
	return picture.Pix[picture.PixOffset(x, y):][:4]
}

func TestEachPixel(t *testing.T) {
	const width, height = 171, 93
	picture := discs(width, height)
	soft, lines, err := filter(t.Context(), cpu.New(cpu.Options{}), picture)
	if err != nil {
		t.Fatal(err)
	}
	binomial := []float64{1, 4, 6, 4, 1}
	for k := range width * height {
		x, y := k%width, k/width
		for channel, got := range clamped(soft, x, y) {
			want := 0.0
			for n := range 25 {
				want += binomial[n%5] * binomial[n/5] * float64(clamped(picture, x+n%5-2, y+n/5-2)[channel]) / 256
			}
			if float64(got) != math.Round(want) {
				t.Fatalf("channel %d at %d, %d is blurred to %d, want %v", channel, x, y, got, want)
			}
		}
		var down, across float64
		for n := range 9 {
			dx, dy := n%3-1, n/3-1
			p := clamped(soft, x+dx, y+dy)
			grey := 0.299*float64(p[0]) + 0.587*float64(p[1]) + 0.114*float64(p[2])
			down, across = down+grey*float64(dy*(2-dx*dx)), across+grey*float64(dx*(2-dy*dy))
		}
		got, want := lines.GrayAt(x, y).Y, min(math.Hypot(down, across), 255)
		if math.Abs(float64(got)+0.5-want) > 0.501 {
			t.Fatalf("the edge at %d, %d is %d, want %v", x, y, got, want)
		}
	}
}
