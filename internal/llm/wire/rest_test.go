package wire

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestOnlyATrickleIsRestedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rests := func(body io.Reader) int {
			start := time.Now()
			if _, err := io.Copy(io.Discard, &restingReader{body: body}); err != nil {
				t.Fatal(err)
			}
			return int(time.Since(start) / rest)
		}
		short, long := strings.Repeat("a", eagerReads), strings.Repeat("a", eagerReads+10)
		got := [...]int{rests(iotest.OneByteReader(strings.NewReader(short))), rests(iotest.OneByteReader(strings.NewReader(long))), rests(strings.NewReader(strings.Repeat("a", 1<<20)))}
		if got != [...]int{0, 10, 0} {
			t.Errorf("rests: %v", got)
		}
	})
}
