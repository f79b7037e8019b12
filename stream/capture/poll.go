//go:build cgo && !noopencv

package capture

import (
	"bytes"
	"errors"
	"hash/fnv"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// uploadTakes is how long a picture that was half there is given to become whole.
const uploadTakes = 2 * time.Second

// errIdle is no failure: the source has answered, and its next packet may be long in coming.
var errIdle = errors.New("no new picture yet")

var errText = errors.New("its URL answers with text, such as a login page, and not with a picture")

// A poller reads a URL again and again, if that turns out to give one picture a request.
type poller struct {
	// opened is nil between two requests.
	opened *ffmpeg.Input
	reopen func() (*ffmpeg.Input, error)
	period time.Duration
	due    time.Time
	// count is of the packets from the present request.
	count int
	// polling says that the URL has turned out so, and digest stands for its latest picture.
	polling bool
	digest  uint64
	// endsWell says that the latest picture was a JPEG with its end marker, which not every camera sends.
	endsWell bool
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
	if isText(packet.Data) {
		p.close()
		return packets.Packet{}, errText
	}
	if !p.isNew(packet.Data) {
		return p.read()
	}
	return packet, nil
}

// isNew takes a request's picture. A webcam gives the same one until its next upload, and a part
// of one during that, which FFmpeg would decode without complaint.
func (p *poller) isNew(picture []byte) bool {
	endsWell := isWholeJPEG(picture)
	if p.endsWell && !endsWell {
		p.due = time.Now().Add(min(p.period, uploadTakes))
		return false
	}
	previous := p.digest
	p.digest, p.endsWell = digestOf(picture), endsWell
	return p.digest != previous
}

func (p *poller) askAgain() (err error) {
	time.Sleep(time.Until(p.due))
	p.due, p.count = time.Now().Add(p.period), 0
	p.opened, err = p.reopen()
	return explain(err)
}

func (p *poller) close() {
	if p.opened != nil {
		p.opened.Close()
		p.opened = nil
	}
}

func isText(data []byte) bool {
	return strings.HasPrefix(http.DetectContentType(data), "text/")
}

// isWholeJPEG reports whether an end marker follows the last scan. Padding may follow that.
func isWholeJPEG(data []byte) bool {
	const start, scan, end = "\xff\xd8", "\xff\xda", "\xff\xd9"
	isEnded := bytes.LastIndex(data, []byte(end)) > bytes.LastIndex(data, []byte(scan))
	return bytes.HasPrefix(data, []byte(start)) && isEnded
}

func digestOf(data []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(data)
	return hash.Sum64()
}
