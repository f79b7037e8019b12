// Package rtsp plays H.264, H.265 or MJPEG from the cameras that FFmpeg cannot serve: those
// with a certificate to check, and those that want a login by SHA-256.
package rtsp

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// ErrUnauthorised means that the camera has refused the login.
var ErrUnauthorised = errors.New("the server answered 401")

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
		Scheme: u.Scheme, Host: u.Host, TLSConfig: config, ReadTimeout: readTimeout,
		OnTransportSwitch: func(error) {}, OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {},
	}, u, nil
}

// AsksForSHA256 reports whether a camera offers that kind of digest. It makes no attempt to log in.
func AsksForSHA256(location string, config *tls.Config) (asks bool) {
	client, u, err := newClient(location, config)
	if err != nil {
		return false
	}
	client.OnResponse = func(r *base.Response) {
		asks = asks || strings.Contains(strings.ToUpper(strings.Join(r.Header["WWW-Authenticate"], " ")), "SHA-256")
	}
	if client.Start() != nil {
		return false
	}
	_, _, _ = client.Describe(u.CloneWithoutCredentials())
	client.Close()
	return asks
}

// Play starts a stream. The transport is "udp", or else TCP.
func Play(location, transport string, config *tls.Config) (*Session, error) {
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
	s := &Session{client: client, packets: make(chan packets.Packet, 16), closing: make(chan struct{}), ended: make(chan error, 1)}
	if err := s.play(u); err != nil {
		s.Close()
		if refusal, ok := errors.AsType[liberrors.ErrClientBadStatusCode](err); ok && refusal.Code == base.StatusUnauthorized {
			return nil, ErrUnauthorised
		} else if ok {
			return nil, fmt.Errorf("the server answered %d", refusal.Code)
		}
		return nil, err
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
		p := packets.Packet{Data: data, Key: isKey, Time: time.Duration(ticks) * time.Millisecond / 90, Timed: timed, Corrupt: lost}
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
		return track{media, hevc, "hevc", [][]byte{hevc.VPS, hevc.SPS, hevc.PPS}, joinUnits(decoder.Decode, h265.IsRandomAccess)}, err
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
	return track{}, errors.New("over TLS, or with a login by SHA-256, the stream must be H.264, H.265 or MJPEG")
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
