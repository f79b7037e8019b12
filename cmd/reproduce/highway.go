package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"path/filepath"

	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/cmd/internal/separate"
	"github.com/oddcam/oddcam/stream/capture"
)

// A tally counts pixels: flagged rightly, flagged, and truly moving.
type tally struct{ right, flagged, moving float64 }

// add follows CDnet: 255 is moving, up to 50 is not, and the rest does not count.
func (t *tally) add(mask *image.Gray, truth image.Image) {
	for i, p := range mask.Pix {
		switch label := color.GrayModel.Convert(truth.At(i%mask.Stride, i/mask.Stride)).(color.Gray).Y; {
		case label == 255 && p > 0:
			t.right++
			t.flagged++
			t.moving++
		case label == 255:
			t.moving++
		case label <= 50 && p > 0:
			t.flagged++
		}
	}
}

func (t *tally) f() float64 { return fScore(t.right, t.flagged, t.moving) }

// highway sets `oddcam separate` against MOG2, on the same colour frames.
func (l *lab) highway(ctx context.Context) error {
	options := separate.DefaultOptions()
	truncated, err := separate.New(options)
	if err != nil {
		return err
	}
	options.Truncation = 0
	plain, _ := separate.New(options)
	const history, threshold, shadows = 500, 16, false // OpenCV's defaults, without shadows
	mog2, foreground := gocv.NewBackgroundSubtractorMOG2WithParams(history, threshold, shadows), gocv.NewMat()
	defer mog2.Close()
	defer foreground.Close()

	var decoder capture.Decoder
	defer decoder.Close()
	var tallies [4]tally
	dir := filepath.Join(l.data, "background", "highway")
	reading := capture.Options{EveryFrame: true, PicturePixels: separate.MaxPixels}
	for f, err := range decoder.Frames(ctx, capture.NewSource(filepath.Join(dir, "input.mp4")), reading) {
		if err != nil {
			return err
		}
		a, errA := truncated.Next(f.Picture)
		b, errB := plain.Next(f.Picture)
		bgr, err := gocv.ImageToMatRGB(f.Picture.Image())
		if err := errors.Join(errA, errB, err); err != nil {
			return err
		}
		mog2.Apply(bgr, &foreground)
		_ = bgr.Close()
		truth, err := capture.ReadImage(filepath.Join(dir, "groundtruth", fmt.Sprintf("gt%06d.png", f.Number)))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		peer := &image.Gray{Pix: foreground.ToBytes(), Stride: a.Mask.Stride, Rect: a.Mask.Rect}
		for i, mask := range []*image.Gray{a.Mask, b.Mask, peer, separate.Despeckle(peer)} {
			tallies[i].add(mask, truth)
		}
	}
	l.row("foreground by\tprecision\trecall\tF-measure")
	for i, name := range []string{"oddcam separate", "the same with s = 0", "MOG2", "MOG2, despeckled as ours is"} {
		l.row("%s\t%.3f\t%.3f\t%.3f", name, tallies[i].right/tallies[i].flagged,
			tallies[i].right/tallies[i].moving, tallies[i].f())
	}
	l.claim(tallies[0].f() >= max(tallies[2].f(), tallies[3].f()), "the foreground is as good as MOG2's")
	return nil
}
