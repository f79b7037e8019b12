package notify

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAWrongSettingIsNamedWithoutItsSecret(t *testing.T) {
	const server, address = "smtp://owner:s3cret@mail.invalid", "owner@shop.invalid"
	for cause, settings := range map[string]interface{ Validate() error }{
		"name must be":                Notifier{Name: "a.b"},
		`digest "8am"`:                Notifier{Digest: "8am"},
		"cooldown 25h":                Notifier{Cooldown: 25 * time.Hour},
		`type "sms"`:                  Notifier{Type: "sms"},
		"http:// or https://":         Notifier{Type: Ntfy, URL: "ntfy.invalid/s3cret"},
		"smtp:// or smtps://":         Notifier{Type: Email, URL: "smtp://owner:s3cret%@mail.invalid"},
		"needs from and to":           Notifier{Type: Email, URL: server, From: address},
		`"me" is not an email`:        Notifier{Type: Email, URL: server, From: address, To: []string{"me"}},
		"a command needs a list":      Notifier{Type: Command},
		"tcp:// or ssl://":            MQTT{URL: "owner:s3cret@broker.invalid"},
		"topic or a discovery prefix": MQTT{Topic: "shop/#"},
	} {
		err := settings.Validate()
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "s3cret")
	}
	require.NoError(t, Notifier{Type: Email, URL: server, From: address, To: []string{address},
		Digest: "08:00"}.Validate())
	require.NoError(t, MQTT{}.Validate())
}

// The name is the notifier's place in the stream, so a new token must not change it.
func TestADefaultNameFollowsTheDestinationAndShowsNoSecret(t *testing.T) {
	hook := Notifier{Type: Webhook, URL: "https://hook.invalid/s3cret", Token: "s3cret"}
	renewed, moved := hook, hook
	renewed.Token = "another"
	moved.URL += "2"
	require.Equal(t, hook.String(), renewed.String())
	require.NotEqual(t, hook.String(), moved.String())
	for _, verb := range []string{"%v", "%+v", "%#v"} {
		require.Regexp(t, "^webhook-[0-9a-f]{4}$", fmt.Sprintf(verb, hook))
	}
}
