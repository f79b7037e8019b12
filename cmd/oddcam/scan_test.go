package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// A moment is a row of events.csv.
type moment struct {
	start, end                time.Time
	file, camera, kind, zones string
	boxes, clip               string
	offset                    float64
}

func readMoments(t *testing.T, dir string) (moments []moment) {
	rows, err := csv.NewReader(strings.NewReader(readFile(t, filepath.Join(dir, "events.csv")))).ReadAll()
	require.NoError(t, err)
	const header = "rank,start,end,score,reason,file,offset_seconds,camera,kind,zones,boxes,clip,labels"
	require.Equal(t, header, strings.Join(rows[0], ","))
	for i, row := range rows[1:] {
		require.Equal(t, strconv.Itoa(i+1), row[0])
		m := moment{file: row[5], camera: row[7], kind: row[8], zones: row[9], boxes: row[10], clip: row[11]}
		m.start, err = time.Parse(time.RFC3339, row[1])
		require.NoError(t, err)
		m.end, err = time.Parse(time.RFC3339, row[2])
		require.NoError(t, err)
		m.offset, err = strconv.ParseFloat(row[6], 64)
		require.NoError(t, err)
		moments = append(moments, m)
	}
	return moments
}

// awaitParts waits until a scan has kept its models and some of its parts.
func awaitParts(t *testing.T, out string) {
	rig.AwaitFor(t, 10*time.Minute, "some parts to be done", func() bool {
		kept, _ := filepath.Glob(filepath.Join(out, ".scan", "[0-9a-f]*"))
		return len(kept) > 3
	})
}

// recorderFolder holds a door's walkers with a gap and then a cyclist, a second camera, and a cut-off file.
func recorderFolder(t *testing.T) string {
	dir := t.TempDir()
	walk := readFile(t, walkClip)
	for _, name := range []string{"14/<i>door/00.00", "14/<i>door/00.20", "14/<i>door/00.40", "14/yard/00.05"} {
		writeFile(t, filepath.Join(dir, "2020-11-18", name+".avi"), walk)
	}
	writeFile(t, filepath.Join(dir, "2020-11-18/15/<i>door/30.00.avi"), readFile(t, rideClip))
	writeFile(t, filepath.Join(dir, "2020-11-18/15/<i>door/31.00.mp4"), "cut off")
	return dir
}

func TestScanOfARecordersFolder(t *testing.T) {
	t.Parallel()
	dir := recorderFolder(t)
	out := filepath.Join(dir, "results")
	args := []string{"scan", dir, "--out", out, "--top", "3", "--time-zone", "UTC"}
	require.Contains(t, succeed(t, args...).Stderr.String(), "31.00.mp4: not a video")
	first := readMoments(t, out)[0]
	require.Equal(t, []string{"<i>door", "too_fast", "30.00.avi"}, []string{
		first.camera, first.kind, filepath.Base(first.file),
	})
	filmed := time.Date(2020, time.November, 18, 15, 30, 0, 0, time.UTC)
	require.WithinRange(t, filmed.Add(5*time.Second), first.start, first.end, "the cyclist is in the middle")
	require.InDelta(t, first.start.Sub(filmed).Seconds(), first.offset, 1)

	b := rig.StartBrowser(t)
	b.Do(chromedp.Navigate("file://" + filepath.Join(out, "report.html")))
	b.AwaitText("#damage", "31.00.mp4")
	b.AwaitText("h3", "yard")
	b.AwaitText(".gaps", "No footage from 2020-11-18 14:01:00 to 2020-11-18 15:30:00")
	b.AwaitText("#moment-1", "<i>door")
	b.AwaitText("#moment-1", "the usual speed")
	b.Await(`document.images.length == 4 && [...document.images].every(i => i.src.startsWith("data:") && i.naturalWidth > 0)`)
	b.Await(fmt.Sprintf(`document.querySelectorAll("video[poster^=data]").length == %d`, len(readMoments(t, out))))
	b.Eval(`void document.querySelector("#moment-1 video").play()`)
	b.Await(`document.querySelector("#moment-1 video").currentTime > 0.5`)
	require.NotEmpty(t, first.boxes)
	b.Do(chromedp.Navigate("file://" + filepath.Join(out, "summary.mp4")))
	b.Await(`document.querySelector("video").duration > 5 && document.querySelector("video").duration <= 31`)
	b.Open("about:blank") // or it would play on

	// Its own summary is not footage, and neither jobs nor an interrupt change the result.
	want := readFile(t, filepath.Join(out, "events.csv"))
	interrupted := start(t, args...)
	awaitParts(t, out)
	interrupted.Stop(os.Interrupt)
	succeed(t, append(args, "--jobs", "1")...)
	require.Equal(t, want, readFile(t, filepath.Join(out, "events.csv")))
}

func TestScanAndReplayTakeMasksAndZonesFromAConfig(t *testing.T) {
	t.Parallel()
	const whole = "[[0, 0], [1, 0], [1, 1], [0, 1]]"
	config := writeFile(t, filepath.Join(t.TempDir(), "oddcam.yaml"), `cameras:
  masked: {ignore: [[[0, 0.4], [1, 0.4], [1, 1], [0, 1]]]}
  zoned: {source: "${UNSET}", zones: {"=square": {polygon: `+whole+`}}}`)
	scanned := func(camera string) moment {
		out := t.TempDir()
		succeed(t, "scan", walkClip, rideClip, "--model", sceneModel, "--config", config, "--camera", camera, "--start",
			"2020-11-18T14:00:00Z", "--top", "1", "--out", out)
		return readMoments(t, out)[0]
	}
	zoned := scanned("zoned")
	require.Equal(t, "'=square", zoned.zones)
	require.WithinDuration(t, time.Date(2020, time.November, 18, 14, 0, 23, 0, time.UTC), zoned.start, 2*time.Second)
	require.Equal(t, "unusual_scene", scanned("masked").kind)

	p, _ := replayed(t, rideClip, "--config", config, "--camera", "masked")
	require.Equal(t, []string{"watching"}, p.messages().states("masked"))
	require.Len(t, p.messages(), 1)
	unchosen := start(t, "replay", rideClip, "--config", config)
	require.Equal(t, exitUsage, unchosen.Status())
	require.Contains(t, unchosen.Stderr.String(), "--camera: masked, zoned")
}
