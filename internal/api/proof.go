package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"slices"
)

// ProofPath is where a server shows that it knows the owner's token, before a client sends it one.
const ProofPath = "/api/proof"

// Product tells Respool's Greeting from another program's JSON.
const Product = "respool"

// Challenge is the body of POST /api/proof.
type Challenge struct {
	Nonce string `json:"nonce"`
	// Claims are the client's own proofs, one for each token that the server may have. The client goes first so that
	// a stranger cannot collect a proof and guess a weak token against it at leisure.
	Claims []string `json:"claims,omitempty"`
}

// Greeting answers a Challenge. It has a Proof, and what follows that, only if one of the claims was right.
type Greeting struct {
	Product string `json:"product"`
	Version string `json:"version"`
	Nonce   string `json:"nonce"`
	Proof   string `json:"proof,omitempty"`
	PID     int    `json:"pid,omitempty"`
	// Config is the path of the config file that the server read when it started.
	Config    string `json:"config,omitempty"`
	StartedAt int64  `json:"startedAt,omitempty"`
}

// Prove returns the server's proof, or "" unless the client has shown that it knows the token too. Both proofs cover
// the server's end of the connection, so a program that passes a challenge on to the real server gets nothing of use.
func (c Challenge) Prove(token string, server net.Addr) string {
	want := sign(token, "client", c.Nonce, server)
	if token == "" || !slices.ContainsFunc(c.Claims, func(claim string) bool { return hmac.Equal([]byte(claim), []byte(want)) }) {
		return ""
	}
	return sign(token, "server", c.Nonce, server)
}

func sign(token, side, nonce string, server net.Addr) string {
	mac := hmac.New(sha256.New, []byte(token))
	fmt.Fprintf(mac, "respool %s\n%s\n%s", side, server, nonce)
	return hex.EncodeToString(mac.Sum(nil))
}
