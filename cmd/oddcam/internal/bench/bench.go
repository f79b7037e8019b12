// Package bench times the detector beside OpenCV's MOG2 background subtractor.
package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"time"

	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// maxFrames bounds the decoded frames that are held in memory.
	maxFrames = 4000
	rounds    = 3
)

// A Result holds CPU times on one thread: the median of three rounds.
type Result struct {
	Frames  int    `json:"frames"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	Kernels string `json:"kernels"`
	// Detector covers everything from grey frame to events. It includes Refit,
	// which is one refit spread over the frames of its default period.
	Detector float64 `json:"detector_us_per_frame"`
	Refit    float64 `json:"refit_us_per_frame"`
	MOG2     float64 `json:"mog2_us_per_frame"`
	Speedup  float64 `json:"speedup"`
	// Memory is all that one detector allocates, from its start through a
	// refit, as if no garbage were collected.
	Memory float64 `json:"detector_memory_mb"`
}

func (r Result) String() string {
	return fmt.Sprintf(`frames    %d at %d×%d, one thread, %s kernels
detector  %.0f µs a frame, of which refits %.0f
MOG2      %.0f µs a frame
speed-up  %.1f×
memory    %.1f MB a camera, decoder aside`,
		r.Frames, r.Width, r.Height, r.Kernels, r.Detector, r.Refit, r.MOG2, r.Speedup, r.Memory)
}

// Run decodes the clips, and then times both on the same frames, turn about.
func Run(ctx context.Context, model *detect.Model, clips []archive.Clip, fps float64) (Result, error) {
	frames, err := decode(ctx, clips, capture.Options{Grid: model.Grid(), FPS: fps})
	if err != nil {
		return Result{}, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	size := model.Grid().Size()
	r := Result{Frames: len(frames), Width: size.X, Height: size.Y, Kernels: simd.Path()}
	var detector, refit, mog2 []float64
	for range rounds {
		cost, err := timeDetector(ctx, model, frames)
		if err != nil {
			return r, err
		}
		peer, err := timeMOG2(model.Grid(), frames)
		if err != nil {
			return r, err
		}
		detector = append(detector, cost.frame+cost.refit)
		refit = append(refit, cost.refit)
		mog2 = append(mog2, peer)
		r.Memory = max(r.Memory, cost.megabytes)
	}
	r.Detector = median(detector)
	r.Refit = median(refit)
	r.MOG2 = median(mog2)
	r.Speedup = r.MOG2 / r.Detector
	return r, nil
}

func decode(ctx context.Context, clips []archive.Clip, options capture.Options) ([]detect.Frame, error) {
	var decoder capture.Decoder
	defer decoder.Close()
	var frames []detect.Frame
	for _, clip := range clips {
		before := len(frames)
		for f, err := range decoder.Frames(ctx, capture.SourceOf(clip), options) {
			if err != nil {
				return nil, err
			}
			if len(f.Pix) > 0 {
				frames = append(frames, detect.Frame{Pix: slices.Clone(f.Pix), Number: len(frames) - before + 1, Time: f.Time})
			}
			if len(frames) == maxFrames {
				return frames, nil
			}
		}
	}
	return frames, nil
}

type detectorCost struct {
	frame, refit float64 // µs a frame
	megabytes    float64
}

func timeDetector(ctx context.Context, model *detect.Model, frames []detect.Frame) (detectorCost, error) {
	runtime.GC()
	before := allocated()
	settings := detect.DefaultSettings()
	period := settings.RefitPeriod
	d, err := detect.Resume(model, settings)
	if err != nil {
		return detectorCost{}, err
	}
	defer d.Close()

	var watched int
	start := cpuTime()
	for _, f := range frames {
		if f.Number == 1 {
			d.Break()
		}
		result, err := d.Process(f)
		if err != nil {
			return detectorCost{}, err
		}
		if result.State == detect.Watching {
			watched++
		}
	}
	processed := cpuTime()
	if watched < len(frames)/2 {
		return detectorCost{}, errors.New("the detector did not watch most of the test clips: are they of the same view?")
	}
	err = d.Refit(ctx)
	return detectorCost{
		frame:     micros(processed-start) / float64(len(frames)),
		refit:     micros(cpuTime()-processed) / float64(period/detect.Interval),
		megabytes: float64(allocated()-before) / 1e6,
	}, err
}

func timeMOG2(grid core.Grid, frames []detect.Frame) (float64, error) {
	const history, threshold, shadows = 500, 16, false // OpenCV's defaults, without shadows
	mog2, mask := gocv.NewBackgroundSubtractorMOG2WithParams(history, threshold, shadows), gocv.NewMat()
	defer mog2.Close()
	defer mask.Close()
	picture := gocv.NewMatWithSize(grid.Size().Y, grid.Size().X, gocv.MatTypeCV8U)
	defer picture.Close()
	pix, err := picture.DataPtrUint8()
	if err != nil {
		return 0, err
	}
	start := cpuTime()
	for _, f := range frames {
		copy(pix, f.Pix)
		mog2.Apply(picture, &mask)
	}
	return micros(cpuTime()-start) / float64(len(frames)), nil
}

// cpuTime covers the whole process, so it counts refits and garbage collection.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
