package handlers

import (
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"
)

// B/op is what a viewer's compressor holds for as long as its stream is open.
func BenchmarkCompressorMemory(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		w := compressors.New().(*gzip.Writer)
		w.Reset(io.Discard)
		if _, err := w.Write(make([]byte, 4096)); err != nil || w.Flush() != nil {
			b.Fatal(err)
		}
	}
}
