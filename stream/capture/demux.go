//go:build cgo && !noopencv

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/capture/internal/rtsp"
	"github.com/oddcam/oddcam/stream/capture/internal/tlsproxy"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// An input is a file or a network stream that has been opened.
type input struct {
	format packets.Format
	// location is what FFmpeg was given, and container what it found there. Restriction, if any, is an
	// option that keeps it from going elsewhere.
	location, container, restriction string
	// read returns the next packet. The end is io.EOF, and a wait that may be long is [errIdle].
	read  func() (packets.Packet, error)
	close func()
	// file is nil unless FFmpeg reads a file. fps and frames are what that claims.
	file   *ffmpeg.Input
	fps    float64
	frames int
	// bursts says that the packets come many at a time, seconds apart.
	bursts bool
	// poller is nil unless the input is a URL that may give one picture a request.
	poller *poller
}

func openInput(source Source) (*input, error) {
	if !source.IsURL() {
		return openFile(source.location)
	}
	if source.settings.verifies() && !source.usesTLS() {
		return nil, errors.New("a CA or a fingerprint needs an rtsps:// or https:// source")
	}
	if source.String() == mistyped {
		return nil, errors.New("its host and port make no sense")
	}
	open := openURL
	if strings.HasPrefix(source.scheme(), "rtsp") {
		open = openRTSP
	}
	in, err := open(source)
	return in, explain(err)
}

// explain words a server's refusal for the camera's owner.
func explain(err error) error {
	switch {
	case errors.Is(err, ffmpeg.ErrUnauthorised), errors.Is(err, rtsp.ErrUnauthorised):
		return fmt.Errorf("%w (401): check the user name and the password", ErrWrongLogin)
	case errors.Is(err, ffmpeg.ErrForbidden), errors.Is(err, rtsp.ErrForbidden):
		return fmt.Errorf("%w (403): the account may be locked, or not allowed to watch", ErrWrongLogin)
	case errors.Is(err, ffmpeg.ErrNotFound), errors.Is(err, rtsp.ErrNotFound):
		return errors.New("no such stream (404): check the URL's path")
	case err != nil:
		return fmt.Errorf("no video from the camera: %w", err)
	}
	return nil
}

func openFile(path string) (*input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	_ = file.Close()
	absolute, err := filepath.Abs(path) // FFmpeg would take a colon for a protocol
	if err != nil {
		return nil, err
	}
	opened, err := ffmpeg.Open(absolute, "", nil, false)
	if err == nil && opened.Container == "tty" { // FFmpeg would draw a text file as a film
		opened.Close()
	} else if err == nil {
		return &input{
			format: opened.Format, location: absolute, container: opened.Container, read: opened.Read, close: opened.Close,
			file: opened, fps: opened.FPS, frames: opened.Frames,
		}, nil
	}
	return nil, errors.New("not a video")
}

func openRTSP(source Source) (*input, error) {
	config, err := source.settings.tlsConfig()
	if err != nil {
		return nil, err
	}
	session, err := rtsp.Play(withLowerScheme(source), source.settings.Transport, config)
	if err != nil {
		return nil, err
	}
	return &input{format: session.Format, read: session.Read, close: session.Close}, nil
}

func withLowerScheme(source Source) string {
	return source.scheme() + source.location[len(source.scheme()):]
}

// openURL opens any other URL, such as one of MJPEG, of HLS, or of single pictures.
func openURL(source Source) (*input, error) {
	// HLS starts two segments from the end, so that the next is there in time.
	options := map[string]string{"analyzeduration": "500000", "fpsprobesize": "0", "live_start_index": "-2"}
	location, proxy := withLowerScheme(source), new(tlsproxy.Proxy)
	if source.usesTLS() {
		config, err := source.settings.tlsConfig()
		if err == nil {
			location, err = proxy.Start(location, config)
		}
		if err != nil {
			return nil, err
		}
		options["protocol_whitelist"] = "http,tcp,crypto" // so that no redirect goes unchecked
	}
	opened, err := ffmpeg.Open(location, "", options, true)
	if err != nil {
		proxy.Close()
		return nil, cmp.Or(proxy.Failure(), err)
	}

	period := source.settings.PollPeriod()
	p := &poller{opened: opened, period: period, due: time.Now().Add(period)}
	p.reopen = func() (*ffmpeg.Input, error) { return ffmpeg.Open(location, opened.Container, options, true) }
	in := &input{format: opened.Format, location: location, container: opened.Container, read: p.read,
		poller: p, close: func() {
			p.close()
			proxy.Close()
		}}
	if allowed, isRestricted := options["protocol_whitelist"]; isRestricted {
		in.restriction = "protocol_whitelist;" + allowed
	}
	switch opened.Container {
	case "hls":
		in.read, in.bursts = paced(in.read), true
	case "mpjpeg": // a part that does not give its length is whole only when the next begins
		in.read = idleAtFirst(in.read)
	}
	return in, nil
}

// idleAtFirst says that the source has answered, before it waits for the first packet.
func idleAtFirst(read func() (packets.Packet, error)) func() (packets.Packet, error) {
	said := false
	return func() (packets.Packet, error) {
		if said {
			return read()
		}
		said = true
		return packets.Packet{}, errIdle
	}
}

// paced holds each packet back until its time, so that a segment is not taken for a burst of frames.
func paced(read func() (packets.Packet, error)) func() (packets.Packet, error) {
	var pace metronome
	return func() (packets.Packet, error) {
		p, err := read()
		pace.await(p.Time)
		return p, err
	}
}
