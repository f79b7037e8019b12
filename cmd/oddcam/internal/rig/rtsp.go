package rig

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/stretchr/testify/require"
)

// FFmpeg runs the ffmpeg command, and returns its output.
func FFmpeg(t *testing.T, args ...string) []byte {
	var complaints bytes.Buffer
	command := exec.Command("ffmpeg", append([]string{"-v", "error", "-y"}, args...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, "ffmpeg, which make test installs: %s", &complaints)
	return output
}

// A Film is some H.264.
type Film struct {
	// frames holds the NAL units of each.
	frames [][][]byte
	fps    int
}

// Encode encodes a video at 10 frames a second, after an FFmpeg filter.
func Encode(t *testing.T, path, filter string) *Film {
	return EncodeAs(t, path, filter, 10, "-crf", "18")
}

// EncodeAs encodes a video as a camera would, with a key frame each second.
func EncodeAs(t *testing.T, path, filter string, fps int, quality ...string) *Film {
	rate := strconv.Itoa(fps)
	stream := FFmpeg(t, slices.Concat([]string{"-i", path, "-vf", filter, "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "veryfast"},
		quality, []string{"-r", rate, "-g", rate, "-bf", "0", "-x264-params", "aud=1", "-f", "h264", "-"})...)
	var film [][][]byte
	for _, unit := range bytes.Split(stream, []byte{0, 0, 1})[1:] {
		const delimiter = 9
		if unit[0]&0x1f == delimiter {
			film = append(film, nil)
		} else {
			film[len(film)-1] = append(film[len(film)-1], bytes.TrimRight(unit, "\x00"))
		}
	}
	return &Film{film, fps}
}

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

	t              *testing.T
	user, password string
	stream         *gortsplib.ServerStream
	ready          sync.RWMutex
	// Stop makes the camera vanish.
	Stop func()
}

// StartRTSP starts a camera, which asks for a login unless user is empty.
func StartRTSP(t *testing.T, film *Film, user, password string) *RTSP {
	c := &RTSP{Address: FreeAddress(t), t: t, user: user, password: password}
	c.Film.Store(film)
	c.Start()
	return c
}

// URL returns the camera's URL, without a login.
func (c *RTSP) URL() string { return "rtsp://" + c.Address + "/stream" }

// Start brings a stopped camera back.
func (c *RTSP) Start() {
	c.ready.Lock()
	defer c.ready.Unlock()
	server := &gortsplib.Server{Handler: rtspHandler{c}, RTSPAddress: c.Address}
	require.NoError(c.t, server.Start())
	h264 := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{h264}}
	stream := &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	require.NoError(c.t, stream.Initialize())
	c.stream = stream

	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	playing.Go(func() { c.play(ctx, stream, h264) })
	c.Stop = sync.OnceFunc(func() {
		cancel()
		playing.Wait()
		stream.Close()
		server.Close()
	})
	c.t.Cleanup(c.Stop)
}

func (c *RTSP) play(ctx context.Context, stream *gortsplib.ServerStream, h264 *format.H264) {
	encoder, err := h264.CreateEncoder()
	if err != nil {
		c.t.Error(err)
		return
	}
	fps := c.Film.Load().fps
	tick := time.Tick(time.Second / time.Duration(fps))
	for frame := 0; ctx.Err() == nil; <-tick {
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
		packets, err := encoder.Encode(units)
		if err != nil {
			c.t.Error(err)
		}
		for _, packet := range packets {
			packet.Timestamp = uint32(frame * h264.ClockRate() / fps)
			_ = stream.WritePacketRTP(stream.Desc.Medias[0], packet)
		}
	}
}

type rtspHandler struct{ *RTSP }

func (h rtspHandler) admit(conn *gortsplib.ServerConn, request *base.Request) (*base.Response, *gortsplib.ServerStream, error) {
	if h.user != "" && !conn.VerifyCredentials(request, h.user, h.password) {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	h.ready.RLock()
	defer h.ready.RUnlock()
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h rtspHandler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (h rtspHandler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (h rtspHandler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	h.Plays.Add(1)
	return &base.Response{StatusCode: base.StatusOK}, nil
}
