// Command mandelbrot draws the Mandelbrot set with WGSL functions of its own, and writes a PNG.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/flow"
)

var fractal = flow.MustDefine(`
	const turns = 256u;

	// escape counts the turns until z leaves, with a fraction that keeps the colours smooth. It is -1 inside the set.
	fn escape(c: vec2f) -> f32 {
		var z = vec2f(0);
		for (var n = 0u; n < turns; n++) {
			if dot(z, z) > 256.0 {
				return f32(n) + 3.0 - log2(log2(dot(z, z)));
			}
			z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
		}
		return -1.0;
	}

	fn colour(count: f32) -> u32 {
		let shade = 0.5 + 0.5 * cos(vec3(3.0, 3.5, 4.0) + 0.8 * sqrt(count));
		return pack4x8unorm(vec4(select(shade, vec3f(0), count < 0.0), 1.0));
	}

	fn point(pixel: u32, size: vec2u) -> vec2f {
		let offset = vec2f(vec2(pixel % size.x, pixel / size.x)) - 0.5 * vec2f(size);
		return vec2(-0.65, 0.0) + offset * 2.4 / f32(size.y);
	}`)

func draw(ctx context.Context, width, height int, file string) error {
	backend, err := auto.Open(auto.Options{})
	if err != nil {
		return err
	}
	defer backend.Close() //nolint:errcheck // it is always nil

	size := flow.Vars{"width": width, "height": height}
	places := flow.Range(width * height).On(backend)
	pixels, err := places.Map("colour(escape(point(x, vec2u(width, height))))", fractal, size).Collect(ctx)
	if err != nil {
		return err
	}
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	if _, err := binary.Encode(picture.Pix, binary.LittleEndian, pixels); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(file, encoded.Bytes(), 0o644)
}

func main() {
	width := flag.Int("width", 1200, "of the picture, which is three quarters as high")
	file := flag.String("o", "mandelbrot.png", "the file to write")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("there are the arguments %q; give only flags", flag.Args())
	}
	if *width < 2 || *width > 1<<15 {
		log.Fatalf("the width lies from 2 to %d", 1<<15)
	}
	if err := draw(context.Background(), *width, *width*3/4, *file); err != nil {
		log.Fatal(err)
	}
	log.Println("wrote", *file)
}
