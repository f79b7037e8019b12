package async

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
		defer cancel()
		var seconds []float64
		began := time.Now()
		require.ErrorIs(t, Retry(ctx, 10*time.Second, func() error {
			seconds = append(seconds, time.Since(began).Seconds())
			return io.EOF
		}), context.DeadlineExceeded)
		require.Equal(t, []float64{0, 1, 3, 7, 15, 25, 35}, seconds)
	})
}
