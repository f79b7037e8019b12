package main

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// A span is an event's clip and frames.
type span struct {
	clip        string
	first, last int
}

func spansOf(all messages) (spans []span) {
	for _, m := range all.of(alert.AnomalyEnded) {
		spans = append(spans, span{m.Anomaly.Clip, m.Anomaly.FirstFrame, m.Anomaly.LastFrame})
	}
	return spans
}

func TestFootageBothReadersFindTheSameEventsInPed2(t *testing.T) {
	clips, model := realVideo(t, "ped2/Test"), filepath.Join(t.TempDir(), "model")
	t.Parallel()
	succeed(t, "train", realVideo(t, "ped2/Train"), "--out", model)
	direct := spansOf(succeed(t, "replay", clips, "--model", model, "--json").messages())
	opencv := spansOf(succeed(t, "replay", clips, "--model", model, "--json", "--capture", "opencv").messages())
	require.GreaterOrEqual(t, len(direct), 12)
	require.Equal(t, direct, opencv)

	trained, err := pipeline.LoadModel(model)
	require.NoError(t, err)
	paths, _ := filepath.Glob(filepath.Join(clips, "*.mp4"))
	var streamed [2][12][][]uint8
	var reading errgroup.Group
	for i, path := range paths {
		film := rig.Encode(t, path, "null")
		for reader, name := range []string{"auto", capture.OpenCV} {
			source := capture.NewSource(rig.StartRTSP(t, film, "", "").URL()).With(capture.Settings{Capture: name})
			reading.Go(func() (err error) {
				streamed[reader][i], err = receive(t.Context(), source, 120)
				return err
			})
		}
	}
	require.NoError(t, reading.Wait())
	for i, path := range paths {
		direct, opencv := alignFrames(streamed[0][i], streamed[1][i])
		require.Equal(t, eventsIn(t, trained, direct), eventsIn(t, trained, opencv), path)
	}
}

// receive returns a camera's first pictures.
func receive(ctx context.Context, source capture.Source, count int) (pictures [][]uint8, _ error) {
	var decoder capture.Decoder
	defer decoder.Close()
	for f, err := range decoder.Frames(ctx, source, capture.Options{EveryFrame: true}) {
		if err != nil || len(pictures) == count {
			return pictures, err
		}
		if !f.Idle {
			pictures = append(pictures, slices.Clone(f.Pix))
		}
	}
	return nil, io.ErrUnexpectedEOF
}

// alignFrames keeps the pictures that two readers both have, which may have joined a stream at different key frames.
func alignFrames(a, b [][]uint8) (_, _ [][]uint8) {
	const margin = 20
	distance := func(picture []uint8) (sum int) {
		for i, level := range picture {
			sum += max(int(level)-int(a[margin][i]), int(a[margin][i])-int(level))
		}
		return sum
	}
	nearest := slices.MinFunc([]int{0, 10, 20, 30, 40}, func(i, j int) int { return distance(b[i]) - distance(b[j]) })
	length := min(len(a)-margin, len(b)-nearest)
	return a[margin:][:length], b[nearest:][:length]
}

// eventsIn returns the first frame of each event in some pictures.
func eventsIn(t *testing.T, model *detect.Model, pictures [][]uint8) (starts []int) {
	detector, err := detect.Resume(model, model.Settings())
	require.NoError(t, err)
	for i, pix := range pictures {
		result, err := detector.Process(detect.Frame{Pix: pix, Number: i + 1, Time: time.Duration(i) * detect.Interval})
		require.NoError(t, err)
		for _, change := range result.Changes {
			if change.Phase == detect.Started {
				starts = append(starts, change.FirstFrame)
			}
		}
	}
	return starts
}
