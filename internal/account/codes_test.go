package account_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"respool/internal/account"
)

func TestTheLinkWorksAgainAndAPairingCodeOnce(t *testing.T) {
	codes := account.NewCodes()
	pairing, _ := codes.Pair()
	typed := strings.ToLower(strings.ReplaceAll(pairing, "-", " "))
	for i, c := range []struct {
		code string
		want bool
	}{{codes.Link(), true}, {codes.Link(), true}, {"", false}, {typed, true}, {pairing, false}, {"", false}, {account.NewCodes().Link(), false}} {
		if got := codes.Redeem(c.code); got != c.want {
			t.Errorf("attempt %d: %v", i, got)
		}
	}
}

func TestGuessingWithdrawsThePairingCode(t *testing.T) {
	codes := account.NewCodes()
	pairing, _ := codes.Pair()
	for range 10 {
		codes.Redeem("0000-0000")
	}
	if codes.Redeem(pairing) {
		t.Fatal("the code outlived ten wrong guesses")
	}
}

func TestAPairingCodeExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		codes := account.NewCodes()
		pairing, expires := codes.Pair()
		<-time.After(time.Until(expires))
		if codes.Redeem(pairing) {
			t.Fatal("an expired code was accepted")
		}
	})
}
