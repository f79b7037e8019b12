package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/evaluate"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// The masks in testdata were written by SciPy and NumPy. They mark frames 24 to 90 of rideClip.
func copyFile(t *testing.T, from, to string) { writeFile(t, to, readFile(t, from)) }

func TestEvalReadsAvenueAsItShips(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	copyFile(t, walkClip, dir+"/Avenue Dataset/training_videos/01.avi")
	copyFile(t, rideClip, dir+"/Avenue Dataset/testing_videos/01.avi")
	masks := dir + "/ground_truth_demo/testing_label_mask/1_label.mat"
	copyFile(t, "testdata/1_label.mat", masks)
	r := evaluated(t, dir+"/Avenue Dataset", "--scores", dir+"/scores.csv")
	require.Greater(t, r.AUC, 0.95)
	require.Equal(t, 120, r.Pixel.Frames)
	require.Len(t, strings.Fields(readFile(t, dir+"/scores.csv")), 1+120)

	writeFile(t, masks, readFile(t, masks)[:200])
	p := start(t, "eval", dir)
	require.Equal(t, exitFailed, p.Status())
	require.Contains(t, p.Stderr.String(), "1_label.mat: ")
}

func TestEvalReadsShanghaiTechAsItShipsWithAModelForEachScene(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, c := range []struct{ train, test, filter string }{
		{"01_001", "01_0014", "null"}, {"02_001", "02_0128", "transpose"},
	} {
		writeFrames(t, dir+"/training/videos", walkClip, c.train+".avi", "-vf", c.filter, "-q:v", "2")
		writeFrames(t, dir+"/testing/frames/"+c.test, rideClip, "%03d.jpg", "-vf", c.filter, "-q:v", "2",
			"-start_number", "0")
		copyFile(t, "testdata/"+c.test+".npy", dir+"/testing/test_frame_mask/"+c.test+".npy")
	}
	r := evaluated(t, dir)
	require.Equal(t, 240, r.Frames)
	require.Equal(t, 2, r.Caught)
	require.Greater(t, min(*r.Clips[0].AUC, *r.Clips[1].AUC), 0.9)
	require.InDelta(t, (*r.Clips[0].AUC+*r.Clips[1].AUC)/2, *r.MacroAUC, 1e-9)
}

func TestAnUnknownLayoutIsShownTheKnownOnes(t *testing.T) {
	t.Parallel()
	for name, cause := range map[string]string{"Test.txt": "no videos", "Test/a.avi": "no labels"} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, name), "")
		p := start(t, "eval", dir)
		require.Equal(t, exitFailed, p.Status())
		require.Regexp(t, "(?s)"+cause+".*UCSD.*Avenue.*ShanghaiTech", p.Stderr.String())
	}
}

func TestTrainingOnTwoScenesSaysSo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rig.FFmpeg(t, "-i", walkClip, "-vf", "vflip,negate", "-q:v", "2", dir+"/other.avi")
	require.Regexp(t, "another scene.*clip=other",
		succeed(t, "train", walkClip, dir+"/other.avi", "--out", dir+"/model").Stderr.String())
}

func TestFramesKeepTheirNamesNumbers(t *testing.T) {
	t.Parallel()
	dir := writeFrames(t, t.TempDir()+"/ride", rideClip, "%03d.png")
	for i := 2; i < 23; i++ {
		require.NoError(t, os.Remove(fmt.Sprintf("%s/%03d.png", dir, i)))
	}
	p, rows := replayed(t, dir)
	require.Regexp(t, "frames are missing.*first=2 last=22", p.Stderr.String())
	require.True(t, strings.HasPrefix(rows[1], "ride,23,"), rows[1])
	require.True(t, strings.HasPrefix(rows[len(rows)-1], "ride,120,"))
}

func TestAReportNamesWhatItCouldNotJudge(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	copyFile(t, walkClip, dir+"/a/00.00.avi")
	copyFile(t, rideClip, dir+"/b/00.00.avi")
	writeFile(t, dir+"/a/cut.mp4", "cut off")
	labels := writeFile(t, dir+"/a/labels.csv", "clip,first,last\nb/00.00,24,5O\n")
	args := []string{
		"replay", dir + "/a", dir + "/b", "--warmup", "15s", "--start", "2020-11-18T14:00:00", "--report",
		dir + "/report.html",
	}
	p := start(t, args...)
	require.Equal(t, exitFailed, p.Status())
	require.Regexp(t, "(?i)labels.csv: line 2.*5O", p.Stderr.String())

	writeFile(t, labels, "clip,first,last\nb/00.00,24,500\n")
	p = start(t, args...)
	require.Equal(t, exitFailed, p.Status())
	require.Regexp(t, "past its clip's end.*label=500 frames=120", p.Stderr.String())
	b := rig.StartBrowser(t)
	b.Do(chromedp.Navigate("file://" + dir + "/report.html"))
	b.AwaitText("pre", "cut.mp4")
	b.AwaitText("h3", "a/00.00")
	b.AwaitText("h3", "b/00.00 1 of 1 caught")
	b.AwaitText("small", "(learning)")
	b.AwaitText("figcaption", "2020-11-18 14:00:22")
}

func evaluated(t *testing.T, args ...string) (r evaluate.Result) {
	p := succeed(t, append([]string{"eval", "--json"}, args...)...)
	require.NoError(t, json.Unmarshal([]byte(p.Stdout.String()), &r))
	return r
}

func TestEvalOnFoldersOfFramesWithCSVLabels(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFrames(t, filepath.Join(dir, "train", "Train001"), walkClip, "%03d.tif")
	writeFrames(t, filepath.Join(dir, "test", "<b>ride"), rideClip, "%03d.tif")
	for _, stray := range []string{".DS_Store", "._labels.csv", "labels.csv~", "<b>ride/._001.tif", "<b>ride/001.tif~"} {
		writeFile(t, filepath.Join(dir, "test", stray), "stray")
	}
	writeFile(t, filepath.Join(dir, "test", "labels.csv"), "Clip;First;Last\r\n<b>ride;24;90\r\n")

	report := filepath.Join(dir, "report.html")
	r := evaluated(t, dir, "--report", report)
	require.Equal(t, 120, r.Frames)
	require.Greater(t, r.AUC, 0.95)
	require.Equal(t, []int{1, 1, 0}, []int{r.Anomalies, r.Caught, r.FalseEvents})
	require.Nil(t, r.Pixel)
	require.Equal(t, 3, strings.Count(readFile(t, report), `src="data:image/`), "the curve, the scores and a thumbnail")
	require.NotContains(t, readFile(t, report), "<b>")
}
