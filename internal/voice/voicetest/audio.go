package voicetest

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
)

// Audio is 16-bit little-endian mono PCM.
const (
	rate       = 24000
	bytesPerMS = 2 * rate / 1000
)

func size(length time.Duration) int { return int(length.Milliseconds()) * bytesPerMS }

// Tone is a sine wave. With 0 hertz it is silence.
func Tone(hertz float64, length time.Duration) (pcm []byte) {
	for i := range size(length) / 2 {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(int16(12000*math.Sin(2*math.Pi*hertz*float64(i)/rate))))
	}
	return pcm
}

// Samples decodes audio.
func Samples(pcm []byte) (samples []float64) {
	for pair := range slices.Chunk(pcm, 2) {
		samples = append(samples, float64(int16(binary.LittleEndian.Uint16(pair))))
	}
	return samples
}

// WAV puts audio into a file.
func WAV(pcm []byte) []byte {
	words := func(values ...uint32) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, values) // they have a fixed size
		return data
	}
	const pcmMono, sixteenBits = 1 | 1<<16, 2 | 16<<16
	n := uint32(len(pcm))
	return slices.Concat([]byte("RIFF"), words(36+n), []byte("WAVEfmt "), words(16, pcmMono, rate, 2*rate, sixteenBits), []byte("data"), words(n), pcm)
}
