package wire

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyATrickleOfWholeEventsIsRestedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rests := func(reads int, each string) int {
			var parts []io.Reader
			for range reads {
				parts = append(parts, strings.NewReader(each))
			}
			start := time.Now()
			if _, err := io.Copy(io.Discard, &restingReader{body: io.MultiReader(parts...)}); err != nil {
				t.Fatal(err)
			}
			return int(time.Since(start) / rest)
		}
		const event, long = "data: a\n\n", eagerReads + 10
		got := [...]int{rests(eagerReads, event), rests(long, event), rests(long, "data: a"), rests(long, strings.Repeat(event, 300))}
		if got != [...]int{0, 10, 0, 0} {
			t.Errorf("rests: %v", got)
		}
	})
}
