// Command edges blurs a picture and finds its edges, and writes both as PNGs.
//
//	go run ./examples/edges -o out photo.png   # writes out-blur.png and out-edges.png
//
// Without a picture it paints one.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"unsafe"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/flow"
)

// pixel is red, green, blue and alpha. An expression reads it as a vec4u.
type pixel = [4]uint8

var filters = flow.MustDefine(`
	const weights = array(1u, 4u, 6u, 4u, 1u);

	fn blur() -> vec4u {
		var total = vec4u(128); // so that the division rounds
		for (var di = -2; di <= 2; di++) {
			for (var dj = -2; dj <= 2; dj++) { total += weights[di + 2] * weights[dj + 2] * at(di, dj); }
		}
		return total / 256;
	}

	fn sobel() -> f32 {
		let down = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
		let across = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
		return length(vec2f(down, across));
	}`)

// pixelsOf is a view of a picture that has no gaps between its rows.
func pixelsOf(picture *image.RGBA) []pixel {
	return unsafe.Slice((*pixel)(picture.Pix), len(picture.Pix)/4)
}

func filter(ctx context.Context, on backend.Backend, picture *image.RGBA) (*image.RGBA, *image.Gray, error) {
	blurred := flow.From(pixelsOf(picture)).On(on).Rows(picture.Rect.Dx()).Stencil("blur()", flow.Clamp, filters)
	grey := flow.RowsMapTo[float32](blurred, "dot(vec3f(x.rgb), vec3f(0.299, 0.587, 0.114))")
	edges := flow.StencilTo[uint8](grey, "u32(min(sobel(), 255.0))", flow.Clamp, filters)

	soft, lines := image.NewRGBA(picture.Rect), image.NewGray(picture.Rect)
	softPixels := pixelsOf(soft)
	return soft, lines, flow.Run(ctx, blurred.To(&softPixels), edges.To(&lines.Pix))
}

// discs is some of them on a chequered ground, with noise.
func discs(width, height int) *image.RGBA {
	picture, noise := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(1, 2))
	for y := range height {
		for x := range width {
			shade := uint8(150 + 40*((x/80+y/80)%2) + noise.IntN(24))
			c := color.RGBA{shade, shade, shade, 255}
			for k, channel := range []*uint8{&c.R, &c.G, &c.B} {
				if math.Hypot(float64(x-(k+2)*width/6), float64(y-(2+k%2)*height/5)) < float64(height)/4 {
					*channel /= 5
				}
			}
			picture.SetRGBA(x, y, c)
		}
	}
	return picture
}

func load(file string) (*image.RGBA, error) {
	if file == "" {
		return discs(900, 600), nil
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

func save(file string, picture image.Image) error {
	log.Println("writing", file)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(file, encoded.Bytes(), 0o644)
}

func run(ctx context.Context, in, out string) error {
	picture, err := load(in)
	if err != nil {
		return err
	}
	on, err := auto.Open(auto.Options{})
	if err != nil {
		return err
	}
	defer on.Close() //nolint:errcheck // it is always nil
	soft, lines, err := filter(ctx, on, picture)
	if err != nil {
		return err
	}
	return errors.Join(save(out+"-blur.png", soft), save(out+"-edges.png", lines))
}

func main() {
	out := flag.String("o", "picture", "how the names of the files start")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("there are the arguments %q; give the flags and then one file", flag.Args())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), *out)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
