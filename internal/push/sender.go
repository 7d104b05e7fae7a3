// Package push tells subscribed devices about runs, by Web Push.
package push

import (
	"context"
	"crypto/ecdh"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/SherClockHolmes/webpush-go"

	"respool/internal/netguard"
	"respool/store"
)

const (
	sendTimeout = 10 * time.Second
	// keptFor is how long a push service holds a notification for a device that is offline.
	keptFor = 24 * time.Hour
	// recordSize is what every message is padded to. It holds the longest Notification.
	recordSize = 2048
	// anonymous is the contact given to push services, which insist on one, when the server has no public address.
	anonymous = "respool@example.org"
)

// errGone means that the push service no longer knows the subscription.
var errGone = errors.New("the subscription has ended")

// statusError is any other refusal by a push service.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("it answered %d %s", int(e), http.StatusText(int(e)))
}

// sender encrypts and posts one notification.
type sender struct {
	options webpush.Options
}

func newSender(secret, publicURL string, guard netguard.Guard) (sender, error) {
	raw, err := hex.DecodeString(secret)
	if err != nil {
		return sender{}, err
	}
	key, err := ecdh.P256().NewPrivateKey(raw)
	if err != nil {
		return sender{}, err
	}
	contact := anonymous
	if strings.HasPrefix(publicURL, "https://") {
		contact = publicURL
	}
	return sender{webpush.Options{
		VAPIDPrivateKey: base64.RawURLEncoding.EncodeToString(raw),
		VAPIDPublicKey:  base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes()),
		Subscriber:      contact, RecordSize: recordSize, TTL: int(keptFor.Seconds()),
		Urgency: webpush.UrgencyHigh, // a dozing phone holds back anything less
		HTTPClient: &http.Client{
			Timeout: sendTimeout,
			// No proxy: the guard would see its address and not the service's.
			Transport:     &http.Transport{DialContext: guard.Dial, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 64 << 10},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}}, nil
}

// send gives errors without the endpoint, whose path is a secret.
func (s sender) send(ctx context.Context, to store.Subscription, n Notification) error {
	payload, err := json.Marshal(n)
	if err != nil {
		return err
	}
	sub := webpush.Subscription{Endpoint: to.Endpoint, Keys: webpush.Keys{P256dh: to.PublicKey, Auth: to.Auth}}
	res, err := webpush.SendNotificationWithContext(ctx, payload, &sub, &s.options)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	} else if err != nil {
		return err
	}
	_ = res.Body.Close() // only the status matters
	switch {
	case res.StatusCode == http.StatusNotFound, res.StatusCode == http.StatusGone:
		return errGone
	case res.StatusCode >= http.StatusMultipleChoices:
		return statusError(res.StatusCode)
	}
	return nil
}

// passing reports whether a failure to send may be over at the next attempt.
func passing(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	}
	_, refused := errors.AsType[netguard.RefusedError](err)
	return err != nil && !refused && !errors.Is(err, errGone)
}
