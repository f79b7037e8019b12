package rig

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/auth"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"
	"github.com/stretchr/testify/require"
)

// An RTSP camera plays a film in a loop, from when it is first asked to.
type RTSP struct {
	Address string
	// Film may be changed at any time.
	Film atomic.Pointer[Film]
	// A stalled camera keeps its connections but sends nothing. A lossy one cuts
	// its frames short.
	Stalled, Lossy atomic.Bool
	// Plays counts the sessions that have started.
	Plays atomic.Int64
	// Sent holds when each frame was sent, by its number from 1.
	Sent sync.Map

	// WrongLogins counts the requests that had one.
	WrongLogins atomic.Int64

	t       *testing.T
	options RTSPOptions
	stream  *gortsplib.ServerStream
	ready   sync.RWMutex
	// Stop makes the camera vanish.
	Stop func()
}

// RTSPOptions make a camera awkward. None has its parameter sets in its description.
type RTSPOptions struct {
	// User, if not empty, is asked for. SHA256 allows no other kind of login.
	User, Password  string
	SHA256, UDPOnly bool
	TLS             *tls.Config
	// FirstFrame is where the film starts.
	FirstFrame int
}

// StartRTSP starts a camera, which asks for a login unless user is empty.
func StartRTSP(t *testing.T, film *Film, user, password string) *RTSP {
	return StartRTSPWith(t, film, RTSPOptions{User: user, Password: password})
}

// StartRTSPWith starts a camera.
func StartRTSPWith(t *testing.T, film *Film, options RTSPOptions) *RTSP {
	c := &RTSP{Address: FreeAddress(t), t: t, options: options}
	c.Film.Store(film)
	c.Start()
	return c
}

// URL returns the camera's URL, without a login.
func (c *RTSP) URL() string {
	if c.options.TLS != nil {
		return "rtsps://" + c.Address + "/stream"
	}
	return "rtsp://" + c.Address + "/stream"
}

// Start brings a stopped camera back.
func (c *RTSP) Start() {
	c.ready.Lock()
	defer c.ready.Unlock()
	server := &gortsplib.Server{Handler: rtspHandler{c}, RTSPAddress: c.Address, TLSConfig: c.options.TLS}
	if c.options.SHA256 {
		server.AuthMethods = []auth.VerifyMethod{auth.VerifyMethodDigestSHA256}
	}
	if c.options.UDPOnly {
		port := netip.MustParseAddrPort(c.Address).Port() &^ 1
		server.UDPRTPAddress, server.UDPRTCPAddress = fmt.Sprint("127.0.0.1:", port), fmt.Sprint("127.0.0.1:", port+1)
	}
	require.NoError(c.t, server.Start())
	video, packetise := c.newFormat()
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{video}}
	stream := &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	require.NoError(c.t, stream.Initialize())
	c.stream = stream

	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	playing.Go(func() { c.play(ctx, stream, packetise) })
	c.Stop = sync.OnceFunc(func() {
		cancel()
		playing.Wait()
		stream.Close()
		server.Close()
	})
	c.t.Cleanup(c.Stop)
}

type packetiser func(units [][]byte) ([]*rtp.Packet, error)

func (c *RTSP) newFormat() (format.Format, packetiser) {
	if c.Film.Load().h265 {
		video := &format.H265{PayloadTyp: 96}
		encoder, err := video.CreateEncoder()
		require.NoError(c.t, err)
		return video, encoder.Encode
	}
	video := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	encoder, err := video.CreateEncoder()
	require.NoError(c.t, err)
	return video, encoder.Encode
}

func (c *RTSP) play(ctx context.Context, stream *gortsplib.ServerStream, packetise packetiser) {
	const clockRate = 90_000
	fps := c.Film.Load().fps
	tick := time.Tick(time.Second / time.Duration(fps))
	for frame := c.options.FirstFrame; ctx.Err() == nil; <-tick {
		if c.Plays.Load() == 0 {
			continue
		}
		film := c.Film.Load().frames
		units := film[frame%len(film)]
		frame++
		if c.Stalled.Load() {
			continue
		}
		last := units[len(units)-1]
		if c.Lossy.Load() {
			units = append(units[:len(units)-1:len(units)-1], last[:len(last)/2+1])
		}
		c.Sent.Store(frame, time.Now())
		packets, err := packetise(units)
		if err != nil {
			c.t.Error(err)
		}
		for _, packet := range packets {
			packet.Timestamp = uint32(frame * clockRate / fps)
			_ = stream.WritePacketRTP(stream.Desc.Medias[0], packet)
		}
	}
}

type rtspHandler struct{ *RTSP }

func (h rtspHandler) admit(
	conn *gortsplib.ServerConn, request *base.Request,
) (*base.Response, *gortsplib.ServerStream, error) {
	if o := h.options; o.User != "" && !conn.VerifyCredentials(request, o.User, o.Password) {
		h.WrongLogins.Add(int64(len(request.Header["Authorization"])))
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	h.ready.RLock()
	defer h.ready.RUnlock()
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h rtspHandler) OnDescribe(
	ctx *gortsplib.ServerHandlerOnDescribeCtx,
) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (h rtspHandler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if h.options.UDPOnly && ctx.Transport.Protocol == gortsplib.ProtocolTCP {
		return &base.Response{StatusCode: base.StatusUnsupportedTransport}, nil, nil
	}
	return h.admit(ctx.Conn, ctx.Request)
}

func (h rtspHandler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	h.Plays.Add(1)
	return &base.Response{StatusCode: base.StatusOK}, nil
}
