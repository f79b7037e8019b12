package async

import (
	"io"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCloseWaitsForSlowCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := NewCaller(5)
		var made []int
		for i := range 5 {
			require.True(t, c.Call(func() {
				time.Sleep(stuckAfter * 9 / 10)
				made = append(made, i)
			}))
		}
		c.Close()
		require.Equal(t, []int{0, 1, 2, 3, 4}, made)
	})
}

func TestALogThatNobodyReadsHoldsNothingUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, pipe := io.Pipe()
		defer unread.Close()
		c, dropped := NewCaller(2), 0
		log := slog.New(c.Handler(slog.NewTextHandler(pipe, nil), func() { dropped++ })).With("camera", "gate")
		for range 10 {
			log.Info("line")
			synctest.Wait()
		}
		require.Equal(t, 7, dropped)
		began := time.Now()
		c.Close()
		require.Equal(t, stuckAfter, time.Since(began))
	})
}
