package connect

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAConnectionSendsNothingAfterAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		arrived := make(chan []byte)
		go func() {
			all, _ := io.ReadAll(far)
			arrived <- all
		}()
		conn := newStallConn(near)
		for range 6 {
			time.Sleep(pingPeriod)
			_, err := io.WriteString(conn, ".")
			require.NoError(t, err)
		}

		time.Sleep(maxSilence + time.Millisecond)
		_, err := io.WriteString(conn, "late")
		require.ErrorIs(t, err, errStalled)
		_, err = io.WriteString(conn, "later")
		require.Error(t, err)
		require.Equal(t, "......", string(<-arrived))
	})
}
