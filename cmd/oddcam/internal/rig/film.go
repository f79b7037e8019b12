package rig

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// FFmpeg runs the ffmpeg command, and returns its output.
func FFmpeg(t *testing.T, args ...string) []byte {
	output, err := ffmpeg(args)
	require.NoError(t, err)
	return output
}

func ffmpeg(args []string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.Command("ffmpeg", append([]string{"-v", "error", "-y"}, args...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("ffmpeg, which make test installs: %w: %s", err, &complaints)
	}
	return output, nil
}

var streams sync.Map

// encodeOnce is [FFmpeg] for output that any number of tests may ask for.
func encodeOnce(t *testing.T, args ...string) []byte {
	encode, _ := streams.LoadOrStore(fmt.Sprintf("%q", args), sync.OnceValues(func() ([]byte, error) {
		return ffmpeg(args)
	}))
	output, err := encode.(func() ([]byte, error))()
	require.NoError(t, err)
	return output
}

// A Film is some H.264 or H.265.
type Film struct {
	// frames holds the NAL units of each.
	frames [][][]byte
	fps    int
	h265   bool
}

// Encode encodes a video at 10 frames a second, after an FFmpeg filter.
func Encode(t *testing.T, path, filter string) *Film {
	return EncodeAs(t, path, filter, 10, "-crf", "18")
}

// EncodeAs encodes a video as a camera would, with a key frame each second.
func EncodeAs(t *testing.T, path, filter string, fps int, quality ...string) *Film {
	rate := strconv.Itoa(fps)
	stream := encodeOnce(t, slices.Concat([]string{
		"-i", path, "-vf", filter, "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "veryfast",
	},
		quality, []string{"-r", rate, "-g", rate, "-bf", "0", "-x264-params", "aud=1", "-f", "h264", "-"})...)
	const delimiter = 9
	return &Film{frames: splitFrames(stream, func(header byte) bool { return header&0x1f == delimiter }), fps: fps}
}

// EncodeH265 encodes a video at 10 frames a second, with key frames so many apart.
func EncodeH265(t *testing.T, path string, keyPeriod int) *Film {
	settings := fmt.Sprintf("aud=1:repeat-headers=1:bframes=0:open-gop=0:scenecut=0:log-level=none:keyint=%d", keyPeriod)
	stream := encodeOnce(t, "-i", path, "-pix_fmt", "yuv420p", "-c:v", "libx265", "-preset", "ultrafast", "-crf", "18",
		"-x265-params", settings, "-f", "hevc", "-")
	const delimiter = 35
	return &Film{frames: splitFrames(stream, func(header byte) bool {
		return header>>1 == delimiter
	}), fps: 10, h265: true}
}

func splitFrames(stream []byte, isDelimiter func(header byte) bool) (frames [][][]byte) {
	for _, unit := range bytes.Split(stream, []byte{0, 0, 1})[1:] {
		if isDelimiter(unit[0]) {
			frames = append(frames, nil)
		} else if last := len(frames) - 1; last >= 0 {
			frames[last] = append(frames[last], bytes.TrimRight(unit, "\x00"))
		}
	}
	return frames
}
