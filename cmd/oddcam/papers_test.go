package main

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

func TestOutliersFindsPlantedRows(t *testing.T) {
	t.Parallel()
	rng, text := rand.New(rand.NewPCG(1, 1)), "a,b,c,d\n"
	for row := 1; row <= 100; row++ {
		x := rng.NormFloat64()
		y := rng.NormFloat64()
		off := 0.01 * rng.NormFloat64()
		if row%25 == 0 {
			off = 4
		}
		text += fmt.Sprintf("%f,%f,%f,%f\n", x, y, x+y+off, x-y)
	}
	file := writeFile(t, filepath.Join(t.TempDir(), "t.csv"), text)
	for _, options := range []string{
		"--share 0.04", "--lambda 1", "--share 0.04 --neighbours 5 --standardise", "--share 0.04 --non-zeros 2",
	} {
		rows := strings.Fields(succeed(t, append([]string{"outliers", file}, strings.Fields(options)...)...).Stdout.String())
		require.Len(t, rows, 101)
		require.Equal(t, "row,score,outlier", rows[0])
		for row := 1; row <= 100; row++ {
			require.Regexp(t, fmt.Sprintf(`^%d,[\d.]+,%s$`, row, bit(row%25 == 0)), rows[row], options)
		}
	}
	require.Equal(t, exitUsage, start(t, "outliers", file, "--share", "5").Status())
}

func TestOutliersKeepsRowNumbersPastRowsThatAreNoSamples(t *testing.T) {
	t.Parallel()
	p := succeed(t, "outliers", "--ignore", "name",
		writeFile(t, t.TempDir()+"/t.csv", "name,a,b\nv,n/a,n/a\nw,1,2\nx,2,5\ny,3,6\nz,4,9\nTotal,10,22\n"))
	require.Regexp(t, `^row,score,outlier\n2,.*\n3,.*\n4,.*\n5,.*\n$`, p.Stdout.String())
	require.Regexp(t, "(?s)row=1 line=2.*no values.*row=6 line=7.*Total", p.Stderr.String())
}

func TestOutliersMarksTheOddBlockOfAnImage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	picture := scene.New(1).Draw(nil, 0)
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 64 {
		picture.SetGray(16+i%8, 224+i/8, color.Gray{uint8(rng.IntN(2) * 255)})
	}
	require.NoError(t, capture.WritePNG(filepath.Join(dir, "a.png"), picture))
	output := succeed(t, "outliers", dir, "--out", filepath.Join(dir, "out"), "--share", "0.01").Stdout.String()
	marked, err := capture.ReadImage(strings.TrimSpace(output))
	require.NoError(t, err)
	tinted := func(x, y int) bool { r, g, _, _ := marked.At(x, y).RGBA(); return r > g }
	require.Equal(t, []bool{true, false}, []bool{tinted(20, 228), tinted(60, 228)})
}

func TestSeparateWritesEveryFrame(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	clip := filepath.Join(dir, "ride.mp4")
	rig.FFmpeg(t, "-i", rideClip, "-t", "5", "-r", "20", clip)
	succeed(t, "separate", clip, "--out", dir)
	require.Len(t, picturesIn(t, filepath.Join(dir, "mask.mp4")), 100)

	succeed(t, "separate", clip, "--out", dir, "--format", "png")
	cyclist, wall := image.Pt(132, 185), image.Pt(8, 8) // after 4.75 s
	require.Less(t, scene.New(2, 2*time.Second).Draw(nil, 4750*time.Millisecond).GrayAt(cyclist.X, cyclist.Y).Y, uint8(70))
	for name, want := range map[string][2]float64{"background": {175, 123}, "foreground": {60, 0}, "mask": {255, 0}} {
		picture, err := capture.ReadImage(filepath.Join(dir, name, "000096.png"))
		require.NoError(t, err)
		for i, at := range []image.Point{cyclist, wall} {
			require.InDelta(t, want[i], color.GrayModel.Convert(picture.At(at.X, at.Y)).(color.Gray).Y, 20, name)
		}
	}
	again := start(t, "separate", clip, "--out", dir, "--format", "png")
	require.Equal(t, exitFailed, again.Status())
	require.Contains(t, again.Stderr.String(), "is not empty")
}

func TestThePapersDescriptorFindsTheCyclistsLooks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	model := filepath.Join(dir, "model")
	succeed(t, "train", walkClip, "--descriptor", "pixels", "--out", model)
	writeFrames(t, filepath.Join(dir, "ride"), rideClip, "%d.bmp")
	writeFile(t, filepath.Join(dir, "labels.csv"), "clip,first,last\nride,24,90\n")
	pixels, motion := evaluated(t, dir, "--model", model), evaluated(t, dir, "--model", sceneModel)
	require.Greater(t, pixels.AUC, 0.8)
	require.NotEqual(t, motion.AUC, pixels.AUC)
}

func TestOutliersFindsRowsAmongReadingsFarFromZero(t *testing.T) {
	t.Parallel()
	rng, text := rand.New(rand.NewPCG(1, 1)), ""
	for row := 1; row <= 200; row++ {
		x, y, off := rng.NormFloat64(), rng.NormFloat64(), 0.0
		if row%25 == 0 {
			off = 2
		}
		text += fmt.Sprintf("%f,%f,%f,%f,%f,%f\n", 1000+x, 1000+y, 1000+x+y+off, 1000+x-y, 1000+2*x, 1000-y)
	}
	rows := strings.Fields(succeed(t, "outliers", writeFile(t, t.TempDir()+"/t.csv", text), "--share",
		"0.04").Stdout.String())
	for row := 25; row <= 200; row += 25 {
		require.Regexp(t, ",1$", rows[row])
	}
}

func TestAModelKeepsThePartThatItWasTrainedWithout(t *testing.T) {
	t.Parallel()
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, "train", rideClip, "--without", "hours", "--out", model)
	stored, err := pipeline.LoadModel(model)
	require.NoError(t, err)
	require.Equal(t, detect.Part("hours"), stored.Settings().Recipe.Without)
	require.Equal(t, exitUsage, start(t, "train", walkClip, "--without", "wheels", "--out", "x").Status())
}
