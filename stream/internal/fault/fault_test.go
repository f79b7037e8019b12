package fault_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
)

func TestAFaultIsLoggedOnceAndShowsItsPresentCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, began := natstest.NewLog(), time.Now()
		tracker := log.ForCamera("gate").Track(fault.Kind{Began: "broken", Ended: "mended"})
		for _, cause := range []string{"one", "one", "two", "two", "two"} {
			tracker.Report(errors.New(cause))
			time.Sleep(20 * time.Second)
		}
		require.Equal(t, []fault.Fault{{Camera: "gate", Summary: "broken", Cause: "two", Since: began}}, log.Present())
		require.Equal(t, 2, strings.Count(log.String(), "broken"))

		tracker.Report(nil)
		tracker.Report(nil)
		require.Empty(t, log.Present())
		require.Equal(t, 1, strings.Count(log.String(), "mended"))
	})
}
