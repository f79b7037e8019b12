// Package rtsp plays H.264, H.265 or MJPEG from a camera, and gives its packets as they are.
package rtsp

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h265"
	"github.com/pion/rtp"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

// These refusals of a camera's are told apart from other failures.
var (
	ErrUnauthorised = errors.New("the server answered 401")
	ErrForbidden    = errors.New("the server answered 403")
	ErrNotFound     = errors.New("the server answered 404")
)

// ErrUnplayable means that the camera answers, but with another codec or not by the rules. A more
// lenient client may play it.
var ErrUnplayable = errors.New("its stream cannot be played")

var errNoTCP = errors.New("the server answered 461")

// The caller keeps the time-out, so the client's own is only a last resort.
const readTimeout = 10 * time.Minute

// A Session is a stream that is playing.
type Session struct {
	Format packets.Format

	client  *gortsplib.Client
	packets chan packets.Packet
	closing chan struct{}
	ended   chan error
}

func newClient(location string, config *tls.Config) (*gortsplib.Client, *base.URL, error) {
	u, err := base.ParseURL(location)
	if err != nil {
		return nil, nil, errors.New("not a valid URL") // the parser's error would quote the password
	}
	return &gortsplib.Client{
		Scheme: u.Scheme, Host: u.Host, TLSConfig: config, AnyPortEnable: true, ReadTimeout: readTimeout,
		OnTransportSwitch: func(error) {}, OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {},
	}, u, nil
}

// Play starts a stream. The transport is "tcp" or "udp". With none it is TCP, unless the camera refuses that.
func Play(location, transport string, config *tls.Config) (*Session, error) {
	s, err := playOver(location, transport, config)
	if errors.Is(err, errNoTCP) && transport == "" {
		return playOver(location, "udp", config)
	}
	return s, err
}

// causeOf sorts a failure to play.
func causeOf(err error) error {
	refusal, isRefusal := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	_, isNetwork := errors.AsType[net.Error](err)
	known := map[base.StatusCode]error{
		base.StatusUnauthorized: ErrUnauthorised, base.StatusForbidden: ErrForbidden, base.StatusNotFound: ErrNotFound,
		base.StatusUnsupportedTransport: errNoTCP,
	}
	switch {
	case isRefusal:
		return cmp.Or(known[refusal.Code], fmt.Errorf("the server answered %d", refusal.Code))
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("Connection refused") //nolint:staticcheck // as FFmpeg words it for other URLs
	case isNetwork || errors.Is(err, io.EOF):
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnplayable, err)
}

func playOver(location, transport string, config *tls.Config) (*Session, error) {
	client, u, err := newClient(location, config)
	if err != nil {
		return nil, err
	}
	client.Protocol = new(gortsplib.ProtocolTCP)
	if transport == "udp" {
		client.Protocol = new(gortsplib.ProtocolUDP)
	}
	if err := client.Start(); err != nil {
		return nil, err
	}
	s := &Session{
		client: client, packets: make(chan packets.Packet, 16), closing: make(chan struct{}), ended: make(chan error, 1),
	}
	if err := s.play(u); err != nil {
		s.Close()
		return nil, causeOf(err)
	}
	go func() { s.ended <- client.Wait() }()
	return s, nil
}

func (s *Session) play(u *base.URL) error {
	offer, _, err := s.client.Describe(u)
	if err != nil {
		return err
	}
	t, err := findTrack(offer)
	if err != nil {
		return err
	}
	s.Format = packets.Format{Codec: t.codec}
	if !slices.ContainsFunc(t.parameterSets, func(set []byte) bool { return len(set) == 0 }) {
		s.Format.Extradata, _ = h264.AnnexB(t.parameterSets).Marshal() // without it, they are in the stream
	}
	if _, err := s.client.Setup(offer.BaseURL, t.media, 0, 0); err != nil {
		return err
	}
	s.client.OnPacketRTP(t.media, t.format, s.receiver(t))
	_, err = s.client.Play(nil)
	return err
}

// receiver returns what joins RTP packets into frames.
func (s *Session) receiver(t track) func(*rtp.Packet) {
	var next uint16
	var started, lost bool
	return func(fragment *rtp.Packet) {
		lost = lost || (started && fragment.SequenceNumber != next)
		started, next = true, fragment.SequenceNumber+1
		ticks, timed := s.client.PacketPTS(t.media, fragment)
		data, isKey, err := t.join(fragment)
		if err != nil {
			return // the frame is not whole yet
		}
		p := packets.Packet{
			Data: data, Key: isKey, Time: time.Duration(ticks) * time.Millisecond / 90, Timed: timed, Corrupt: lost,
		}
		p.Filmed, _ = s.client.PacketNTP(t.media, fragment) // it is zero until the camera's first report
		lost = false
		select {
		case s.packets <- p:
		case <-s.closing:
		}
	}
}

// A track is a video track, with what its codec needs.
type track struct {
	media         *description.Media
	format        format.Format
	codec         string
	parameterSets [][]byte
	join          joiner
}

// A joiner takes a frame's fragments, and returns an error until it has them all.
type joiner func(*rtp.Packet) (frame []byte, isKey bool, _ error)

func joinUnits(decode func(*rtp.Packet) ([][]byte, error), isKey func([][]byte) bool) joiner {
	return func(fragment *rtp.Packet) ([]byte, bool, error) {
		units, err := decode(fragment)
		if err != nil {
			return nil, false, err
		}
		frame, err := h264.AnnexB(units).Marshal()
		return frame, isKey(units), err
	}
}

func findTrack(offer *description.Session) (track, error) {
	var avc *format.H264
	if media := offer.FindFormat(&avc); media != nil {
		decoder, err := avc.CreateDecoder()
		return track{media, avc, "h264", [][]byte{avc.SPS, avc.PPS}, joinUnits(decoder.Decode, h264.IsRandomAccess)}, err
	}
	var hevc *format.H265
	if media := offer.FindFormat(&hevc); media != nil {
		decoder, err := hevc.CreateDecoder()
		return track{
			media, hevc, "hevc", [][]byte{hevc.VPS, hevc.SPS, hevc.PPS}, joinUnits(decoder.Decode, h265.IsRandomAccess),
		}, err
	}
	var jpeg *format.MJPEG
	if media := offer.FindFormat(&jpeg); media != nil {
		decoder, err := jpeg.CreateDecoder()
		join := func(fragment *rtp.Packet) ([]byte, bool, error) {
			frame, err := decoder.Decode(fragment)
			return frame, true, err
		}
		return track{media, jpeg, "mjpeg", nil, join}, err
	}
	return track{}, errors.New("it is not H.264, H.265 or MJPEG")
}

// Read returns the next packet.
func (s *Session) Read() (packets.Packet, error) {
	select {
	case p := <-s.packets:
		return p, nil
	case err := <-s.ended:
		return packets.Packet{}, cmp.Or(err, errors.New("the session has ended"))
	}
}

// Close ends the session.
func (s *Session) Close() {
	close(s.closing)
	s.client.Close()
}
