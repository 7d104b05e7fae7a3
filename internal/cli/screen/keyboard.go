package screen

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Keyboard reads a person's answers. It leaves the terminal alone until the first question.
type Keyboard struct {
	screen *Screen
	file   *os.File
	start  sync.Once
	lines  chan string
	// abandoned says that a question was withdrawn, so what has been typed since was not meant for the next.
	abandoned bool
}

// Keyboard returns the terminal's keyboard, also when stdin is a pipe, or nil if nobody would see a question.
func (s *Screen) Keyboard(stdin io.Reader) *Keyboard {
	if !s.Err.terminal {
		return nil
	}
	file, ok := stdin.(*os.File)
	if !ok || !IsTerminal(file) {
		var err error
		if file, err = os.OpenFile(keyboardDevice, os.O_RDWR, 0); err != nil {
			return nil
		}
	}
	return &Keyboard{screen: s, file: file, lines: make(chan string, 64)}
}

// Ask shows a prompt and returns the line that is typed. Ctrl-D is io.EOF.
func (k *Keyboard) Ask(ctx context.Context, prompt string) (string, error) {
	k.start.Do(func() { go k.read() })
	for ; k.abandoned && len(k.lines) > 0; <-k.lines {
	}
	k.abandoned = false
	k.screen.Err.Print(Bold.Of(prompt), Plain.Of(" "))
	defer k.screen.Err.EndLine()
	select {
	case line, ok := <-k.lines:
		if !ok {
			return "", io.EOF
		}
		k.screen.Err.Entered()
		return line, nil
	case <-ctx.Done():
		k.abandoned = true
		return "", ctx.Err()
	}
}

// read lasts as long as the process, because a read from a terminal cannot be cancelled on every system.
func (k *Keyboard) read() {
	defer close(k.lines)
	for lines := bufio.NewScanner(k.file); lines.Scan(); {
		k.lines <- strings.TrimSpace(lines.Text())
	}
}

// Secret reads a line without showing it. It cannot follow Ask.
func (k *Keyboard) Secret(ctx context.Context, prompt string) (string, error) {
	fd := int(k.file.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	k.screen.Err.Print(Bold.Of(prompt), Plain.Of(" "))
	defer k.screen.Err.EndLine()
	var secret []byte
	read := make(chan error, 1)
	go func() {
		var err error
		secret, err = term.ReadPassword(fd)
		read <- err
	}()
	select {
	case err := <-read:
		return string(secret), err
	case <-ctx.Done():
		_ = term.Restore(fd, state) // the shell would otherwise be left without echo
		return "", ctx.Err()
	}
}
