//go:build cgo && !noopencv

package ffmpeg

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

func run(t *testing.T, command string) []byte {
	words := strings.Fields(command)
	output, err := exec.Command(words[0], append([]string{"-v", "error"}, words[1:]...)...).Output()
	require.NoError(t, err, command)
	return output
}

// decodeAll visits a file's frames, and returns a cursor on the last.
func decodeAll(t *testing.T, path string, visit func(*Frame)) (last packets.Cursor) {
	in := natstest.Must(Open(path, "", nil, false))
	defer in.Close()
	d, ring := natstest.Must(NewDecoder(in.Format, in, DecoderOptions{})), packets.NewRing(in.Format)
	defer d.Close()
	var shown time.Duration
	for serial, ended := int64(1), false; !ended; serial++ {
		p, err := in.Read()
		ended, p.Serial = err != nil, serial
		if ended {
			require.ErrorIs(t, err, io.EOF)
			d.Flush()
		} else {
			require.NoError(t, d.Send(p, false))
			ring.Append(p)
		}
		for f := natstest.Must(d.Receive()); f != nil; f = natstest.Must(d.Receive()) {
			visit(f)
			last = ring.Show(f.Serial, shown)
			shown += time.Second / 10
		}
	}
	return last
}

func meanDistance(a, b []uint8) (mean float64) {
	for i := range a {
		mean += math.Abs(float64(a[i])-float64(b[i])) / float64(len(a))
	}
	return mean
}

// turn gives an MP4's track the matrix of so many quarter turns. No one option does that in every ffmpeg.
func turn(file []byte, quarters int) []byte {
	const one, matrixAt = 1 << 16, 44
	cos, sin := []int32{one, 0, -one, 0}[quarters], []int32{0, one, 0, -one}[quarters]
	matrix := file[bytes.LastIndex(file, []byte("tkhd"))+matrixAt:]
	natstest.Must(binary.Encode(matrix, binary.BigEndian, []int32{cos, sin, 0, -sin, cos}))
	return file
}

func TestPicturesAndCopiedClipsAreUprightAndAsFFmpegHasThem(t *testing.T) {
	for i, encoding := range []string{
		"libx264 -bf 0", "libx264 -bf 3", "libx265 -x265-params log-level=none", "libx264 -bf 0",
	} {
		dir := t.TempDir()
		plain, turned := filepath.Join(dir, "plain.mp4"), filepath.Join(dir, "turned.mp4")
		run(t, "ffmpeg -f lavfi -i testsrc2=s=400x240:r=10:d=2 -pix_fmt yuv420p -c:v "+encoding+" "+plain)
		require.NoError(t, os.WriteFile(turned, turn(natstest.Must(os.ReadFile(plain)), i), 0o600))
		size, scale := image.Pt(80, 48), "80:48"
		if i%2 == 1 {
			size, scale = image.Pt(48, 80), "48:80"
		}
		want := run(t, "ffmpeg -i "+turned+" -vf format=gray,scale="+scale+":flags=area -f rawvideo -")
		var got []uint8
		last := decodeAll(t, turned, func(f *Frame) { got = append(got, natstest.Must(f.Grey(size))...) })
		require.Len(t, got, len(want))
		require.Less(t, meanDistance(want, got), 1.0, encoding)

		var planes []uint8
		require.NoError(t, Decode(last.Excerpt(time.Minute), func(f *Frame) bool {
			require.Equal(t, size.Mul(5), f.Upright())
			planes = natstest.Must(f.Colour(f.Upright()))
			return true
		}))
		all := run(t, "ffmpeg -i "+turned+" -f rawvideo -")
		require.True(t, bytes.Contains(all[15*len(planes):], planes), encoding)

		clip := filepath.Join(dir, "clip.mp4")
		require.NoError(t, os.WriteFile(clip, natstest.Must(CopyToMP4(last.Excerpt(time.Minute))), 0o600))
		copied := run(t, "ffmpeg -i "+clip+" -f rawvideo -")
		require.Greater(t, len(copied), 15*len(planes))
		require.Zero(t, meanDistance(all[:10*len(planes)], copied), encoding)
	}
}

func TestMissingHardwareIsNamed(t *testing.T) {
	_, err := NewDecoder(packets.Format{Codec: "h264"}, nil, DecoderOptions{Hardware: "abacus"})
	require.EqualError(t, err, "hardware decoding by abacus: this FFmpeg has none for h264")
}

// Frames this small share the packs of a program stream. There are so many that, whatever their
// sizes, some start across two packs.
func TestEveryStampOfAProgramStreamIsItsOwnFrames(t *testing.T) {
	const step = 40 * time.Millisecond
	path := filepath.Join(t.TempDir(), "small.mpg")
	run(t, "ffmpeg -f lavfi -i testsrc2=s=32x32:r=25:d=400 -c:v libx264 -preset veryfast -bf 0 -crf 45 -f vob "+path)
	in := natstest.Must(Open(path, "", nil, false))
	defer in.Close()
	var stamped int
	for frame := range time.Duration(10_000) {
		if p := natstest.Must(in.Read()); p.Timed {
			require.Equal(t, frame*step, p.Time-in.Start)
			stamped++
		}
	}
	require.Greater(t, stamped, 50)
}
