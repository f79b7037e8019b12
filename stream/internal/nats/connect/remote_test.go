package connect

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheServersOfAURLAreShown(t *testing.T) {
	for url, shown := range map[string]string{
		"":                                 "",
		"127.0.0.1:4222":                   "127.0.0.1:4222",
		"nats://a:4222, tls://[::1]:4223":  "nats://a:4222, tls://[::1]:4223",
		"nats://me:s3,c/r#t@@host:4222":    "nats://host:4222",
		"nats://host/?token=s3cret,s3cret": "nats://host",
		"wss://host/s3cret":                "wss://host",
		"nats://host?token=s3@cret":        "nats://…",
	} {
		require.Equal(t, shown, Remote{URL: url}.String())
	}
}
