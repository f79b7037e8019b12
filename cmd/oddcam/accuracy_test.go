package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/evaluate"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
)

func evaluated(t *testing.T, args ...string) (r evaluate.Result) {
	p := succeed(t, append([]string{"eval", "--json"}, args...)...)
	require.NoError(t, json.Unmarshal([]byte(p.Stdout.String()), &r))
	return r
}

func TestPed2(t *testing.T) {
	t.Parallel()
	r := evaluated(t, realVideo(t, "ped2"))
	require.Equal(t, 2010, r.Frames)
	require.GreaterOrEqual(t, r.AUC, 0.985)
	require.Greater(t, min(r.Pixel.RBDC, r.Pixel.TBDC), 0.85)
	require.Greater(t, r.Pixel.AUC, 0.9)
	require.Equal(t, 12, r.Caught)
	require.LessOrEqual(t, r.FalseEvents, 1)
}

func TestPed1(t *testing.T) {
	t.Parallel()
	r := evaluated(t, realVideo(t, "ped1"))
	require.Equal(t, 3600, r.Frames)
	require.GreaterOrEqual(t, r.AUC, 0.91)
}

func TestAvenue(t *testing.T) {
	t.Parallel()
	r := evaluated(t, realVideo(t, "avenue"))
	require.GreaterOrEqual(t, r.AUC, 0.8)
	require.GreaterOrEqual(t, r.Caught, 3)
	require.Zero(t, r.FalseEvents)
	require.Less(t, evaluated(t, realVideo(t, "avenue"), "--without", "coarse").AUC, 0.6)
}

func TestPeopleCloseToTheCameraAlertOnlyWhenTheyHurry(t *testing.T) {
	t.Parallel()
	hall, dir := realVideo(t, "hall.mp4"), t.TempDir()
	part := func(name, frames string) string {
		path := filepath.Join(dir, name+".mp4")
		rig.FFmpeg(t, "-i", hall, "-vf", "select='"+frames+"',setpts=N/10/TB", "-preset", "ultrafast", "-qp", "8", path)
		return path
	}
	events := func(args ...string) messages {
		return succeed(t, append([]string{"replay", "--json"}, args...)...).messages().of(alert.AnomalyStarted)
	}
	model := filepath.Join(dir, "model")
	succeed(t, "train", part("first", "lt(n,697)"), "--out", model)
	require.Empty(t, events(hall))
	require.Empty(t, events(part("second", "gte(n,697)"), "--model", model))
	hurried := events(part("hurried", "gte(n,697)*not(mod(n,3))"), "--model", model)
	require.NotEmpty(t, hurried)
	require.Equal(t, "too_fast", hurried[0].Anomaly.Reason.Kind)
}

func TestTheLawnFromAColdStart(t *testing.T) {
	t.Parallel()
	require.GreaterOrEqual(t, evaluated(t, realVideo(t, "umn-lawn"), "--warmup", "10s").AUC, 0.97)
}

func TestTrainingOnFootageThatIsFullOfAnomalies(t *testing.T) {
	t.Parallel()
	auc := func(flags ...string) float64 {
		model := filepath.Join(t.TempDir(), "model")
		succeed(t, append([]string{"train", realVideo(t, "ped2/Test"), "--out", model}, flags...)...)
		return evaluated(t, realVideo(t, "ped2"), "--model", model).AUC
	}
	require.Greater(t, auc("--dirty"), max(0.97, auc()+0.01))
}

func TestNormalClipsLeftOutOfTrainingRaiseNothing(t *testing.T) {
	t.Parallel()
	clips, err := filepath.Glob(realVideo(t, "ped2/Train/*.mp4"))
	require.NoError(t, err)
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, append([]string{"train", "--out", model}, clips[:8]...)...)
	all := succeed(t, append([]string{"replay", "--json", "--model", model}, clips[8:]...)...).messages()
	require.Len(t, all.states("camera"), 8)
	require.Empty(t, all.of(alert.AnomalyStarted))
}

func TestEachPartCanBeLeftOut(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, part := range []string{"", "truncation", "spatial-edges", "temporal-edges", "outliers", "dictionary"} {
		model, scores := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "scores.csv")
		succeed(t, "train", walkClip, "--without", part, "--out", model)
		succeed(t, "replay", rideClip, "--model", model, "--scores", scores)
		seen[readFile(t, scores)] = true
	}
	require.Len(t, seen, 6)
	// What these earn takes longer to show: see TestAvenue, and package detect.
	for _, part := range []string{"coarse", "scene", "hours", "recurrence", "history"} {
		model := filepath.Join(t.TempDir(), "model")
		succeed(t, "train", walkClip, "--without", part, "--out", model)
		stored, err := detect.ReadModel(strings.NewReader(readFile(t, model)))
		require.NoError(t, err)
		require.Equal(t, detect.Part(part), stored.Settings().Recipe.Without)
	}
	require.Equal(t, exitUsage, start(t, "train", walkClip, "--without", "wheels", "--out", "x").Status())
}

func TestUCSDAsShipped(t *testing.T) {
	t.Parallel()
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, "train", realVideo(t, "ped1/Train/Train001.mp4"), realVideo(t, "ped1/Train/Train004.mp4"), "--out", model)
	p := succeed(t, "eval", realVideo(t, "ucsd-as-shipped"), "--model", model)
	require.Contains(t, p.Stdout.String(), "over 400 frames of 2 clips")
	require.Contains(t, p.Stderr.String(), "clips=34 first=test001")
	require.Contains(t, p.Stdout.String(), "over 200 frames with masks")
	require.Regexp(t, "(?s)080.tif is unreadable.*142.tif is unreadable", p.Stderr.String())
}

func TestAColdStartAlertsOnThePanicAndNotBefore(t *testing.T) {
	t.Parallel()
	const firstRunner, labelled = 485, 510 // the label waits until everyone runs
	p := succeed(t, "replay", realVideo(t, "umn-lawn/lawn1.mp4"), "--warmup", "10s", "--json")
	require.Equal(t, []string{"learning", "watching"}, p.messages().states("camera"))
	first := p.awaitMessage(alert.AnomalyStarted).Anomaly.FirstFrame
	require.True(t, first >= firstRunner && first <= labelled+15, first)
	require.Equal(t, "crowd_scatter", p.awaitMessage(alert.AnomalyEnded).Anomaly.Reason.Kind)
}

func TestLightsAndTreesRaiseNothing(t *testing.T) {
	t.Parallel()
	for _, clip := range []string{"lobby-light-switch", "waving-trees"} {
		p := succeed(t, "replay", realVideo(t, "background/"+clip+".mp4"), "--json")
		require.Equal(t, []string{"learning", "watching"}, p.messages().states("camera"))
		require.Empty(t, p.messages().of(alert.AnomalyStarted), clip)
	}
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

func TestBenchReportsBothTimesAndBoundedMemory(t *testing.T) {
	t.Parallel()
	var r map[string]any
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "bench", realVideo(t, "ped2"), "--json").Stdout.String()), &r))
	require.Positive(t, r["detector_us_per_frame"])
	require.Positive(t, r["mog2_us_per_frame"])
	require.Less(t, r["detector_memory_mb"], 40.0)
}
