package scan

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/archive"
)

func TestCamerasAreToldApart(t *testing.T) {
	for paths, want := range map[string]string{
		"a/room_20201118_000000 a/room_20201118_010000 b/room_20201123_202100":               "room",
		"front/rec_20201118_000000 back/rec_20201118_000500 front/rec_20201118_010000":       "front back",
		"2020-11-18/14/door/00.00 2020-11-18/14/yard/00.00 2020-11-19/09/door/10.00":         "door yard",
		"ch01_20201118140000 ch02_20201119140000 ch01_20201120140000":                        "ch01 ch02",
		"20201118_140000_gate 20201118_150000_shed":                                          "gate shed",
		"event11_20201118_140000 event12_20201118_150000":                                    "event11",
		"2020-11-18/001/dav/14/14.05.00-14.10.00[R] 2020-11-18/002/dav/14/14.05.00-14.10.00": "001 002",
	} {
		var files []*file
		for path := range strings.FieldsSeq(paths) {
			f := &file{
				Clip: archive.Clip{Name: filepath.Base(path), Path: "/" + path + ".mp4"}, length: time.Minute,
				named: true, dated: true,
			}
			f.start = f.StartTime(time.UTC)
			require.NotZero(t, f.start, path)
			files = append(files, f)
		}
		var names []string
		for _, c := range groupCameras(files) {
			names = append(names, c.name)
		}
		require.Equal(t, want, strings.Join(names, " "), paths)
	}
}

func TestTheSampleIsSpreadEvenlyAndBounded(t *testing.T) {
	for _, files := range []int{30, 24 * 60, 30 * 24 * 60} {
		c := new(camera)
		for i := range files {
			c.files = append(c.files, &file{length: time.Minute, start: time.Unix(int64(60*i), 0)})
		}
		pieces := c.pieces()
		learned := time.Duration(len(pieces)) * (pieces[0].until - pieces[0].from)
		require.InEpsilon(t, min(max(c.length()/learnedShare, leastLearned), mostLearned), learned, 0.02)
		require.InEpsilon(t, 30*files, pieces[len(pieces)/2].file.start.Unix(), 0.05)
	}
}
