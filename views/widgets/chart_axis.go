package widgets

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// axis runs from first to last times step.
type axis struct{ first, last, step float64 }

// niceAxis covers the values in about four steps of 1, 2 or 5 times a power of ten.
// It includes zero if asked to, and also when zero is not far off.
func niceAxis(values []float64, zero bool) axis {
	low, high := slices.Min(values), slices.Max(values)
	span, size := high-low, max(-low, high)
	if zero || span > size/2 || span <= size*1e-12 {
		low, high = min(low, 0), max(high, 0)
	}
	if size < 1/maxValue {
		low, high = 0, 1
	}
	rough := (high - low) / 5
	if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		rough = max(rough, 1)
	}
	const slack = 1e-9 // 0.3 / 0.1 is not quite 3
	step := math.Pow10(exponent(rough))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough*(1-slack) {
			step *= factor
			break
		}
	}
	return axis{math.Floor(low/step + slack), math.Ceil(high/step - slack), step}
}

func exponent(v float64) int { return int(math.Floor(math.Log10(v) + 1e-9)) }

// at places a value between 0 and 1.
func (a axis) at(v float64) float64 { return (v/a.step - a.first) / (a.last - a.first) }

func (a axis) ticks() []float64 {
	ticks := make([]float64, int(a.last-a.first)+1)
	for i := range ticks {
		ticks[i] = (a.first + float64(i)) * a.step
	}
	return ticks
}

// label writes every tick of the axis in the same unit, with just enough digits to tell them apart.
func (a axis) label(v float64) string {
	size := max(-a.first, a.last) * a.step
	switch unit, suffix := unitOf(size); {
	case v == 0:
		return "0"
	case size >= 1e15 || size < 1e-4:
		return minus(strconv.FormatFloat(v, 'g', exponent(size)-exponent(a.step)+1, 64))
	case a.step >= unit/100:
		return minus(strconv.FormatFloat(v/unit, 'f', max(-exponent(a.step/unit), 0), 64)) + suffix
	default:
		return minus(strconv.FormatFloat(v, 'f', max(-exponent(a.step), 0), 64))
	}
}

// unitOf leaves four digits alone, as they may be a year.
func unitOf(size float64) (unit float64, suffix string) {
	switch {
	case size >= 1e12:
		return 1e12, "T"
	case size >= 1e9:
		return 1e9, "B"
	case size >= 1e6:
		return 1e6, "M"
	case size >= 1e4:
		return 1e3, "k"
	default:
		return 1, ""
	}
}

// brief writes a value in a few characters.
func brief(v float64) string {
	if size := math.Abs(v); size >= 1e5 && size < 1e15 {
		unit, suffix := unitOf(size)
		return minus(strconv.FormatFloat(v/unit, 'g', 4, 64)) + suffix
	} else if size >= 1e3 && size < 1e5 {
		return minus(strconv.FormatFloat(v, 'g', 6, 64))
	}
	return minus(strconv.FormatFloat(v, 'g', 4, 64))
}

// digits writes a value in full.
func digits(v float64) string {
	if size := math.Abs(v); size >= 1e21 || size < 1e-6 && v != 0 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func minus(number string) string {
	if rest, ok := strings.CutPrefix(number, "-"); ok {
		return "−" + rest
	}
	return number
}
