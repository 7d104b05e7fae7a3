package share

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"respool/internal/account"
	"respool/internal/fault"
)

const (
	maxPassword = 256
	// PassLifetime is how long a browser stays let in after it gave the password.
	PassLifetime = 7 * day
)

// The cost of argon2id, which each hash also records.
const (
	hashMemory = 19 << 10 // KiB
	hashPasses = 2
)

// ErrWrongPassword says that a viewer may try again.
var ErrWrongPassword = fault.New(fault.Unauthorized, "That is not the password.")

const hashHead = "$argon2id$v=19$m=%d,t=%d,p=1$"

// derive gives a hash in the PHC string format. Keyboards differ in how they compose accents, so the password is normalised.
func derive(password string, salt []byte, memory, passes uint32) string {
	key := argon2.IDKey(norm.NFC.Bytes([]byte(password)), salt, passes, memory, 1, 32)
	return fmt.Sprintf(hashHead, memory, passes) + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(key)
}

func (s *Service) hashPassword(ctx context.Context, password string) (hashed string, err error) {
	if len(password) > maxPassword {
		return "", fault.New(fault.Invalid, "A password can have %d bytes at most.", maxPassword)
	}
	err = s.inTurn(ctx, func() { hashed = derive(password, []byte(rand.Text()[:16]), hashMemory, hashPasses) })
	return hashed, err
}

// Unlock checks a password that came from an address, and returns a pass for the browser to keep.
func (s *Service) Unlock(ctx context.Context, l Link, address, password string) (pass string, err error) {
	if err := s.Limits.guess(address, l.ID); err != nil {
		return "", err
	}
	var memory, passes uint32
	var rest string
	if _, err := fmt.Sscanf(l.Password, hashHead+"%s", &memory, &passes, &rest); err != nil {
		return "", fmt.Errorf("read the password hash of share %s: %w", l.ID, err)
	}
	encoded, _, _ := strings.Cut(rest, "$")
	salt, _ := base64.RawStdEncoding.DecodeString(encoded) // a damaged salt matches no password
	right := false
	if err := s.inTurn(ctx, func() { right = account.Equal(derive(password, salt, memory, passes), l.Password) }); err != nil {
		return "", err
	}
	if !right {
		return "", ErrWrongPassword
	}
	s.Limits.forgive(address, l.ID)
	return s.stamp("pass "+l.ID, PassLifetime), nil
}

// Admits reports whether a browser with that pass, which may be empty, can see the link.
func (s *Service) Admits(l Link, pass string) bool {
	return l.Password == "" || s.stamped(pass, "pass "+l.ID)
}

// Proof is what the form that copies a share sends, to show that this session's own page made it.
func (s *Service) Proof(session string) string { return s.stamp("proof "+session, PassLifetime) }

// Proves checks what Proof returned.
func (s *Service) Proves(session, proof string) bool { return s.stamped(proof, "proof "+session) }

// stamp makes a value that only this server can have made, for one use and a limited time.
func (s *Service) stamp(use string, lifetime time.Duration) string {
	return base64.RawURLEncoding.EncodeToString(s.sealer.Seal(strconv.AppendInt(nil, time.Now().Add(lifetime).Unix(), 10), use))
}

func (s *Service) stamped(value, use string) bool {
	sealed, _ := base64.RawURLEncoding.DecodeString(value) // what is damaged does not open
	plain, ok := s.sealer.Open(sealed, use)
	until, _ := strconv.ParseInt(string(plain), 10, 64)
	return ok && time.Now().Unix() < until
}
