package service

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheHeartbeatWaitsForACameraThatIsJudged(t *testing.T) {
	onSite(t, func(t *testing.T, s *site) {
		s.settings.Heartbeat = "https://monitor.invalid/s3cret"
		s.reader.Fail("refused")
		s.start()
		pass(2 * time.Minute)
		require.Empty(t, s.deliveries())
		s.reader.Fail("")
		pass(10 * time.Second)
		require.Len(t, s.deliveries(), 1)
		require.NotContains(t, s.log.String(), "s3cret")
	})
}
