package mqtt

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/secrets"
	"github.com/oddcam/oddcam/stream/notify"
)

func TestACommandChangesOneSettingOrIsRefused(t *testing.T) {
	for command, want := range map[[2]string]controls.Change{
		{"paused", "ON"}:       {Values: controls.Values{Paused: new(true)}},
		{"armed", "off"}:       {Values: controls.Values{Armed: new(false)}},
		{"sensitivity", "0.7"}: {Values: controls.Values{Sensitivity: new(0.7)}},
		{"away", "ON"}:         {Away: new(true)},
		{"snooze", "600"}:      {SnoozeSeconds: new(600.0)},
	} {
		change, err := parseCommand(command[0], command[1])
		require.NoError(t, err)
		require.Equal(t, want, change)
	}
	for setting, payload := range map[string]string{"paused": "1", "armed": "", "sensitivity": "ON", "zones": "ON"} {
		_, err := parseCommand(setting, payload)
		require.ErrorContains(t, err, setting)
	}
}

func TestAnEntitysTopicsAndIDsCarryTheConfiguredTopic(t *testing.T) {
	b := New(Options{
		Settings: notify.MQTT{URL: "tcp://broker.invalid", Topic: "shop", DiscoveryPrefix: "home"},
		Secrets:  natstest.Must(secrets.Open("", nil)),
	})
	b.instance = "one"
	armed := entity{"switch", "armed", map[string]any{"name": "Armed", "command_topic": "~/armed/set"}}
	require.Equal(t, "home/switch/shop_gate/armed/config", b.configTopic("gate", armed))
	require.JSONEq(t, `{
		"name": "Armed", "unique_id": "shop_gate_armed",
		"command_topic": "shop/gate/armed/set", "availability_topic": "shop/availability.one",
		"device": {"identifiers": ["shop_gate"], "name": "gate", "manufacturer": "oddcam"}, "origin": {"name": "oddcam"}
	}`, string(b.config("gate", armed)))
}
