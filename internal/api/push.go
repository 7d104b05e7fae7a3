package api

// PushKey answers GET /api/push.
type PushKey struct {
	PublicKey string `json:"publicKey"`
}

// PushSubscription is the body of POST /api/push/subscription: a browser's PushSubscription as JSON.
type PushSubscription struct {
	Endpoint string `json:"endpoint"`
	Keys     struct {
		P256dh string `json:"p256dh"`
		Auth   string `json:"auth"`
	} `json:"keys"`
}
