package mcp

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// progress knows the calls in flight, and writes a server's reports to their live output.
type progress struct {
	mu    sync.Mutex
	last  int
	calls map[string]io.Writer // by progress token; nil where nobody watches
}

// track returns a token for a call. Nothing is written to live after done has returned.
func (p *progress) track(live io.Writer) (token string, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls == nil {
		p.calls = map[string]io.Writer{}
	}
	p.last++
	token = "call-" + strconv.Itoa(p.last)
	p.calls[token] = live
	return token, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.calls, token)
	}
}

func (p *progress) busy() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.calls) > 0
}

func (p *progress) report(report *sdk.ProgressNotificationParams) {
	if report == nil {
		return
	}
	count := strconv.FormatFloat(report.Progress, 'f', -1, 64)
	if report.Total > 0 {
		count += "/" + strconv.FormatFloat(report.Total, 'f', -1, 64)
	}
	token, _ := report.ProgressToken.(string)
	p.mu.Lock()
	defer p.mu.Unlock()
	if live := p.calls[token]; live != nil {
		_, _ = fmt.Fprintln(live, strings.TrimSpace("["+count+"] "+report.Message))
	}
}
