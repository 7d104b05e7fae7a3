package catalog

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
)

// secrets are the parts of an entry that are never shown.
type secrets struct {
	Key string `json:"key,omitempty"`
	// Values are those of headers or of environment variables, by name.
	Values map[string]string `json:"values,omitempty"`
}

func (s secrets) empty() bool { return s.Key == "" && len(s.Values) == 0 }

// sealer encrypts secrets with AES-256-GCM. The destination that they were entered
// for is authenticated with them, so a row edited to point elsewhere yields none.
type sealer struct{ aead cipher.AEAD }

func newSealer(secretKey string) (sealer, error) {
	key, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "respool stored secrets", 32)
	if err != nil {
		return sealer{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealer{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}, err
}

func (s sealer) seal(plain secrets, destination string) ([]byte, error) {
	if plain.empty() {
		return nil, nil
	}
	data, err := json.Marshal(plain)
	if err != nil {
		return nil, err
	}
	return s.aead.Seal(nil, nil, data, []byte(destination)), nil
}

// open reports false for secrets that were sealed with another key.
func (s sealer) open(sealed []byte, destination string) (plain secrets, ok bool) {
	if len(sealed) == 0 {
		return plain, true
	}
	data, err := s.aead.Open(nil, nil, sealed, []byte(destination))
	if err != nil || json.Unmarshal(data, &plain) != nil {
		return secrets{}, false
	}
	return plain, true
}

// namesOnly returns the names of values, each with an empty value.
func namesOnly(values map[string]string) map[string]string {
	if len(values) == 0 {
		return nil
	}
	names := make(map[string]string, len(values))
	for name := range values {
		names[name] = ""
	}
	return names
}
