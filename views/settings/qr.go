package settings

import (
	"fmt"
	"strings"

	"rsc.io/qr"
)

// quietZone is the blank margin that scanners need, in modules.
const quietZone = 4

// QR is a QR code as the parts of an SVG image.
type QR struct{ viewBox, path string }

// NewQR encodes text.
func NewQR(text string) (QR, error) {
	code, err := qr.Encode(text, qr.M)
	if err != nil {
		return QR{}, fmt.Errorf("make a QR code: %w", err)
	}
	var path strings.Builder
	for y := range code.Size {
		for x := 0; x < code.Size; x++ {
			start := x
			for code.Black(x, y) {
				x++
			}
			if x > start {
				fmt.Fprintf(&path, "M%d %dh%dv1H%dz", start+quietZone, y+quietZone, x-start, start+quietZone)
			}
		}
	}
	side := code.Size + 2*quietZone
	return QR{fmt.Sprintf("0 0 %d %d", side, side), path.String()}, nil
}
