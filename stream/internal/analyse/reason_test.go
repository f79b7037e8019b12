package analyse

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

func TestAReasonSaysHowRareTheEventIs(t *testing.T) {
	for unseen, want := range map[time.Duration]string{
		time.Hour:       "",
		47 * time.Hour:  ", not seen in 47 hours of watching",
		167 * time.Hour: ", not seen in 6 days of watching",
	} {
		r := Reason(detect.Event{Cause: detect.UnusualScene, UnseenFor: unseen})
		require.Equal(t, "the place looks as it seldom has"+want, r.Text)
		require.EqualValues(t, unseen.Seconds(), r.UnseenSeconds)
	}
}

func TestArrivalsAndRemovalsSayHowLongTheyHaveLasted(t *testing.T) {
	for want, e := range map[string]detect.Event{
		"something has arrived and stayed":                            {Cause: detect.StaysTooLong},
		"something has arrived and stayed for 60 seconds":             {Cause: detect.StaysTooLong, Dwell: time.Minute},
		"something that is usually here has been gone for 20 minutes": {Cause: detect.Gone, Dwell: 1198 * time.Second},
		"something that is usually here has been gone for 2 hours":    {Cause: detect.Gone, Dwell: 150 * time.Minute},
	} {
		r := Reason(e)
		require.Equal(t, want, r.Text)
		require.True(t, alert.IsLasting(r.Kind))
	}
}
