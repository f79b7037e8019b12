package camera

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

const (
	// LoginRetry is the pause after a wrong login, since cameras lock an account that keeps trying.
	LoginRetry    = 5 * time.Minute
	evidenceRetry = 5 * time.Second
)

// An evidenceStream is a camera's second, larger stream. It is not decoded: its packets
// only stand in for the first stream's when evidence is cut.
type evidenceStream struct {
	latest atomic.Pointer[arrivedPacket]
}

type arrivedPacket struct {
	cursor packets.Cursor
	at     time.Time
}

// follow reads the stream until ctx ends. Its failures cost only the size of the evidence.
func (e *evidenceStream) follow(ctx context.Context, c *Camera, source capture.Source) {
	reader := c.newReader()
	defer reader.Close()
	outage := c.reporter.Track(fault.Kind{
		Began: "the evidence source fails, so evidence comes from the main one", Ended: "the evidence source works again",
	})
	defer outage.Forget()
	var dog watchdog
	for ctx.Err() == nil {
		err := c.connect(ctx, source, &dog, func(ctx context.Context, source capture.Source) error {
			for f, err := range reader.Frames(ctx, source, capture.Options{PacketsOnly: true}) {
				if err != nil {
					return err
				}
				if f.Idle {
					_ = dog.feed(f)
					continue
				}
				if !f.Packet.Format().Copyable() {
					return errors.New("it is neither H.264 nor H.265")
				}
				_ = dog.feed(f)
				outage.Report(nil)
				e.latest.Store(&arrivedPacket{f.Packet, time.Now()})
			}
			return nil
		})
		if ctx.Err() == nil {
			outage.Report(err)
		}
		pause := evidenceRetry
		if errors.Is(err, capture.ErrWrongLogin) {
			pause = LoginRetry
		}
		select {
		case <-time.After(pause):
		case <-c.retryEvidence:
		case <-ctx.Done():
		}
	}
}

// substitute gives a frame the packet that has just arrived on this stream, if one has. The recorder
// seeks the same moment round that.
func (e *evidenceStream) substitute(f *capture.Frame) {
	if latest := e.latest.Load(); latest != nil && time.Since(latest.at) < longestGap && latest.cursor.Copyable() {
		f.Packet = latest.cursor.StandingFor(f.Packet)
	}
}
