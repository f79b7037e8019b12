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

func TestADefaultNameTellsTheDestinationAndNoSecret(t *testing.T) {
	hook := Notifier{Type: Webhook, URL: "https://hook.invalid/s3cret", Token: "s3cret"}
	renewed, moved := hook, hook
	renewed.Token = "another"
	moved.URL += "2"
	require.Equal(t, hook.Key(), renewed.Key())
	require.NotEqual(t, hook.Key(), moved.Key())
	for _, verb := range []string{"%v", "%+v", "%#v"} {
		require.Equal(t, "webhook to hook.invalid", fmt.Sprintf(verb, hook))
	}
}

func TestABrokersPortMayBeLeftOut(t *testing.T) {
	for typed, want := range map[string]string{
		"mqtt://broker": "mqtt://broker:1883", "ssl://[::1]": "ssl://[::1]:8883",
		"tcp://broker:1": "tcp://broker:1", "wss://broker/mqtt": "wss://broker/mqtt",
	} {
		require.Equal(t, want, MQTT{URL: typed}.Address())
	}
}
