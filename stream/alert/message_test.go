package alert_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
)

// Streams keep messages across upgrades, so this one must always read.
const storedAnomaly = `{"specversion":"1.0","id":"e1-ended","source":"/oddcam/gate","type":"oddcam.anomaly.ended",
"time":"2026-01-02T03:04:09Z","datacontenttype":"application/json","data":{"camera":"gate","event_id":"e1",
"clip":"a\u001b[2J","first_frame":3,"last_frame":9,"started_at":"2026-01-02T03:04:05Z","score":2.5,
"boxes":[{"x":1,"y":2,"width":3,"height":4}],"reason":{"kind":"too_fast","text":"fast"},"zones":["path"],"interrupted":true}}`

func TestAStoredMessageReadsWhole(t *testing.T) {
	var m alert.Message
	require.NoError(t, json.Unmarshal([]byte(storedAnomaly), &m))
	again, err := json.Marshal(m)
	require.NoError(t, err)
	require.JSONEq(t, storedAnomaly, string(again))
	require.Equal(t, "oddcam.gate.anomaly.ended", m.Subject())
	require.Contains(t, m.String(), "gate/a\uFFFD[2J  anomaly ended: fast (score 2.5, frames 3–9) in path")
}

func TestForeignMessagesAreRefused(t *testing.T) {
	for _, text := range []string{
		`{}`, `{"type":"oddcam.blocks","data":null}`, `{"type":"oddcam.camera.status","data":{"camera":"a.>"}}`,
	} {
		require.Error(t, json.Unmarshal([]byte(text), new(alert.Message)), text)
	}
}
