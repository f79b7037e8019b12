package analyse

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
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
