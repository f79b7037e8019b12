package record

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

func TestTheUsualPictureIsMinutesOldAndNeverOfAnEventOrAnotherView(t *testing.T) {
	var c calm
	see := func(minute int, r detect.Result) time.Duration {
		c.see(&capture.Frame{Time: time.Duration(minute) * time.Minute, Picture: new(capture.Picture)}, &r)
		return c.older.Time
	}
	quiet := detect.Result{State: detect.Watching}
	for minute := 1; minute < 30; minute++ {
		require.Equal(t, time.Duration(max(1, (minute-1)/5*5-4))*time.Minute, see(minute, quiet))
	}
	require.Equal(t, 21*time.Minute, see(40, detect.Result{State: detect.Watching, Open: make([]detect.Event, 1)}))
	require.Equal(t, 21*time.Minute, see(41, detect.Result{State: detect.Covered}))
	see(42, detect.Result{State: detect.Moved})
	require.Equal(t, 43*time.Minute, see(43, quiet))
}
