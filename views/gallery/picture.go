package gallery

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
)

// Picture writes the PNG that the samples show.
func Picture(w io.Writer) error {
	picture := image.NewRGBA(image.Rect(0, 0, 480, 240))
	for y := range 240 {
		for x := range 480 {
			distance := math.Hypot(float64(x-240), float64(y-120))
			ink := max(0, math.Sin(distance/4)) * max(0, 1-distance/220)
			picture.Set(x, y, color.RGBA{uint8(230 - 215*ink), uint8(241 - 134*ink), uint8(238 - 140*ink), 255})
		}
	}
	return png.Encode(w, picture)
}
