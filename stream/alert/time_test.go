package alert

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPeopleAreShownTheCamerasTime(t *testing.T) {
	a := Anomaly{Camera: "gate", StartedAt: time.Date(2026, 3, 2, 13, 43, 0, 0, time.UTC), TimeZone: "Pacific/Marquesas"}
	require.Equal(t, "gate_20260302T041300-0930", a.FileName())
	require.Contains(t, a.End(a.StartedAt).String(), "04:13:00 -0930  gate")
	for setting, want := range map[string]string{
		":/usr/share/zoneinfo/Asia/Tokyo": "Asia/Tokyo", "": "UTC", "Nowhere": "",
	} {
		t.Setenv("TZ", setting)
		require.Equal(t, want, LocalZone())
	}
}
