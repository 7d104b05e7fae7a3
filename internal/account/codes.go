// Package account decides who may come in.
package account

import (
	"crypto/rand"
	"crypto/subtle"
	"strings"
	"sync"
	"time"
)

// Owner is the one person of a single-owner server.
const Owner = "owner"

const (
	// PairingLifetime is how long a pairing code can be used.
	PairingLifetime = 10 * time.Minute
	// A pairing code has 40 bits, so it is withdrawn after this many wrong guesses.
	maxGuesses = 10
	// The alphabet leaves out what is easily misread.
	pairingAlphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
)

// Codes are the ways to sign in. They live in memory, and so end with the process.
type Codes struct {
	link string

	mu      sync.Mutex
	pairing string
	expires time.Time
	guesses int
}

// NewCodes makes a fresh code for the sign-in link.
func NewCodes() *Codes { return &Codes{link: rand.Text()} }

// Link is the code in the printed link. It can be used any number of times.
func (c *Codes) Link() string { return c.link }

// Pair returns a code such as "K7QM-2XWD" that signs one device in, and when it
// expires. The same code is returned while it is unused and has half its time left.
func (c *Codes) Pair() (code string, expires time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pairing == "" || time.Until(c.expires) < PairingLifetime/2 {
		letters := make([]byte, 8)
		_, _ = rand.Read(letters) // it never fails
		for i, b := range letters {
			letters[i] = pairingAlphabet[int(b)%len(pairingAlphabet)]
		}
		c.pairing, c.expires, c.guesses = string(letters), time.Now().Add(PairingLifetime), 0
	}
	return c.pairing[:4] + "-" + c.pairing[4:], c.expires
}

// Redeem reports whether code signs a device in, and uses it up if it is a pairing code.
func (c *Codes) Redeem(code string) bool {
	if Equal(strings.TrimSpace(code), c.link) {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	typed := strings.ToUpper(strings.NewReplacer("-", "", " ", "").Replace(code))
	ok := c.pairing != "" && time.Now().Before(c.expires) && Equal(typed, c.pairing)
	if c.guesses++; ok || c.guesses >= maxGuesses {
		c.pairing = ""
	}
	return ok
}

// Equal compares secrets in constant time.
func Equal(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
