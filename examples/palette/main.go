// Command palette reduces the colours of a picture with k-means, and writes a PNG.
//
//	go run ./examples/palette -k 8 photo.jpg
//
// Without a picture it paints one.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"log"
	"math"
	"os"
	"os/signal"

	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

// sunset is a sky with a sun, over hills.
func sunset() *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 900, 600))
	for y := range 600 {
		for x := range 900 {
			height, glow := float64(y)/600, 1/(1+math.Pow(math.Hypot(float64(x-560), float64(y-330))/110, 3))
			r, g, b := 0.15+0.85*max(height, glow), 0.1+0.35*height+0.55*glow, 0.5-0.35*height+0.3*glow
			if ridge := 0.7 + 0.06*math.Sin(float64(x)/70) + 0.03*math.Sin(float64(x)/23); height > ridge {
				r, g, b = 0.25*(1.1-height), 0.9*(1.1-height), 0.4*(1.1-height)
			}
			picture.Set(x, y, color.RGBA{uint8(255 * r), uint8(255 * g), uint8(255 * b), 255})
		}
	}
	return picture
}

func load(file string) (*image.RGBA, error) {
	if file == "" {
		return sunset(), nil
	}
	encoded, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	decoded, _, err := image.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("%s is not a PNG or a JPEG: %w", file, err)
	}
	picture := image.NewRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, picture.Rect.Min, draw.Src)
	return picture, nil
}

func reduce(ctx context.Context, in, out string, colours int) error {
	picture, err := load(in)
	if err != nil {
		return err
	}
	backend, err := auto.Open(auto.Options{})
	if err != nil {
		return err
	}
	defer backend.Close() //nolint:errcheck // it is always nil

	const channels = 4
	model, err := ml.KMeans(ctx, flow.Convert[float32](picture.Pix).On(backend).Rows(channels), ml.KMeansOptions{
		K: colours, Tol: 1e-4,
		Progress: func(p ml.Progress) { log.Printf("iteration %d: the colours moved by %.3g", p.Iteration, p.Shift) },
	})
	if err != nil {
		return err
	}
	reduced := image.NewPaletted(picture.Rect, nil)
	for k := range colours {
		channel := func(c int) uint8 { return uint8(model.Centroids[k*channels+c] + 0.5) }
		reduced.Palette = append(reduced.Palette, color.RGBA{channel(0), channel(1), channel(2), channel(3)})
	}
	for pixel, label := range model.Labels {
		reduced.Pix[pixel] = uint8(label)
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, reduced); err != nil {
		return err
	}
	return os.WriteFile(out, encoded.Bytes(), 0o644)
}

func main() {
	colours := flag.Int("k", 12, "the number of colours, up to 256")
	out := flag.String("o", "palette.png", "the file to write")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("there are the arguments %q; give the flags and then one file", flag.Args())
	}
	if *colours < 1 || *colours > 256 {
		log.Fatal("a palette has from 1 to 256 colours")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := reduce(ctx, flag.Arg(0), *out, *colours)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	log.Println("wrote", *out)
}
