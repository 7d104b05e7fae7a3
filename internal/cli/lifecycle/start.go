package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// LeashFlag makes a server stop when its standard input ends. Its parent holds the other end, so the server goes
// however the parent does.
const LeashFlag = "until-stdin-ends"

const (
	stopTimeout = 30 * time.Second
	// maxLog is the size from which a log is set aside at the next start.
	maxLog = 8 << 20
)

// LogPath is where a server that a command started writes its log.
func LogPath(dataDir string) string { return filepath.Join(dataDir, "server.log") }

// StartError says that the server exited without listening.
type StartError struct{ Reason string }

func (e *StartError) Error() string { return "the server could not start: " + e.Reason }

// Start runs this program as a server in the background, and connects to it. A temporary one stops at Close. If
// another server wins the data folder meanwhile, that one is returned.
func Start(ctx context.Context, o Options, temporary bool) (*Server, error) {
	c, err := o.spawn(temporary)
	if err != nil {
		return nil, fmt.Errorf("start the server: %w", err)
	}
	s, err := o.await(ctx, c)
	switch {
	case errors.Is(err, ErrNotRunning):
		return nil, &StartError{c.lastWords()}
	case err != nil || s.PID != c.cmd.Process.Pid:
		c.kill()
		return s, err
	}
	s.child = c
	return s, nil
}

type child struct {
	cmd    *exec.Cmd
	exited chan struct{}
	leash  io.Closer // nil unless it is temporary
	log    string
	from   int64 // where its part of the log begins
}

func (o Options) spawn(temporary bool) (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"serve", "--no-browser", "--data", o.DataDir, "--host", o.Host, "--port", strconv.Itoa(o.Port)}
	if o.ConfigFile != "" {
		args = append(args, "--config", o.ConfigFile)
	}
	if temporary {
		args = append(args, "--"+LeashFlag)
	}
	c := &child{cmd: exec.Command(program, args...), exited: make(chan struct{}), log: LogPath(o.DataDir)}
	log, err := c.openLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// Standard output holds only the sign-in link, which must not be left in a file.
	c.cmd.Stderr, c.cmd.SysProcAttr = log, detached()
	if temporary {
		if c.leash, err = c.cmd.StdinPipe(); err != nil {
			return nil, err
		}
	}
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = c.cmd.Wait() // ProcessState has the outcome
		close(c.exited)
	}()
	return c, nil
}

func (c *child) openLog() (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(c.log), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(c.log); err == nil && (info.Size() < maxLog || os.Rename(c.log, c.log+".old") != nil) {
		c.from = info.Size()
	}
	return os.OpenFile(c.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (c *child) ended() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// lastWords is the error that an ended server printed, or else how it ended.
func (c *child) lastWords() string {
	data, _ := os.ReadFile(c.log) // the exit status will do without it
	lines := strings.Split(strings.TrimSpace(string(data[min(c.from, int64(len(data))):])), "\n")
	if reason, ok := strings.CutPrefix(lines[len(lines)-1], "respool: "); ok {
		return reason
	}
	return fmt.Sprintf("%s; see %s", c.cmd.ProcessState, c.log)
}

func (c *child) stop() error {
	_ = c.leash.Close() // it is closed already if the server has exited
	select {
	case <-c.exited:
		return nil
	case <-time.After(stopTimeout):
		c.kill()
		return fmt.Errorf("the server did not stop within %s, and was killed", stopTimeout)
	}
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have exited
	<-c.exited
}
