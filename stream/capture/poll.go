//go:build cgo && !noopencv

package capture

import (
	"errors"
	"hash/fnv"
	"io"
	"time"

	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// errIdle is no failure: the source has answered, and its next packet may be long in coming.
var errIdle = errors.New("no new picture yet")

// A poller reads a URL again and again, if that turns out to give one picture a request.
type poller struct {
	// opened is nil between two requests.
	opened *ffmpeg.Input
	reopen func() (*ffmpeg.Input, error)
	period time.Duration
	asked  time.Time
	// count is of the packets from the present request.
	count int
	// polling says that the URL has turned out so, and digest stands for its latest picture.
	polling bool
	digest  uint64
}

// read returns the next packet, or [errIdle] at the end of each request.
func (p *poller) read() (packets.Packet, error) {
	if p.opened == nil {
		if err := p.askAgain(); err != nil {
			return packets.Packet{}, err
		}
	}
	packet, err := p.opened.Read()
	ended := errors.Is(err, io.EOF) || errors.Is(err, ffmpeg.ErrBrokenOff)
	if ended && p.count == 1 {
		p.close()
		p.polling = true
		return packet, errIdle
	}
	p.count++
	if err != nil || p.count > 1 {
		return packet, err
	}
	previous := p.digest
	p.digest = digestOf(packet.Data)
	if p.digest == previous { // a webcam gives the same picture until its next upload
		return p.read()
	}
	return packet, nil
}

func (p *poller) askAgain() (err error) {
	time.Sleep(time.Until(p.asked.Add(p.period)))
	p.asked, p.count = time.Now(), 0
	p.opened, err = p.reopen()
	return explain(err)
}

func (p *poller) close() {
	if p.opened != nil {
		p.opened.Close()
		p.opened = nil
	}
}

func digestOf(data []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return hash.Sum64()
}
