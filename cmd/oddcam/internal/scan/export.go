package scan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/export"
	"github.com/oddcam/oddcam/stream/render"
)

// An export has exportMargin of video before and after its moment, or two stills.
const exportMargin = 30 * time.Second

func (s *scanner) exportAll(ctx context.Context, moments []*Moment) error {
	return each(ctx, s, "exporting", s.Export, func(ctx context.Context, decoder *capture.Decoder, rank int) error {
		if rank < 1 || rank > len(moments) {
			return fmt.Errorf("--export %d: the scan has %d moments", rank, len(moments))
		}
		e, err := s.gather(ctx, decoder, moments[rank-1])
		var zipped bytes.Buffer
		if err := cmp.Or(err, export.Write(&zipped, e)); err != nil {
			return fmt.Errorf("--export %d: %w", rank, err)
		}
		moments[rank-1].Exported = filepath.Join(s.Out, fmt.Sprintf("%d_%s.zip", rank, filepath.Base(e.FileName())))
		return renameio.WriteFile(moments[rank-1].Exported, zipped.Bytes(), 0o600, renameio.WithTempDir(s.Out))
	})
}

func (s *scanner) gather(ctx context.Context, decoder *capture.Decoder, m *Moment) (e export.Event, err error) {
	c := s.cameraOf(m)
	margin := max(exportMargin, 2*c.step())
	clips := c.between(m.Start.Add(-margin), m.End.Add(margin))
	e = export.Event{EndedAt: m.End, Anomaly: alert.Anomaly{
		Camera: m.Camera, Clip: filepath.Base(m.File), StartedAt: m.Start, Score: m.Score, Reason: m.Reason, Zones: m.Zones,
		Labels: m.Labels,
	}}
	if s.TimeZone != time.Local {
		e.TimeZone = s.TimeZone.String()
	}
	origin := "the recording's path or container"
	if !s.Start.IsZero() {
		origin = "a start that was given by hand"
	} else if c.at(m.Start).isGuessed {
		origin = "when the file last changed, and may be wrong"
	}
	e.Provenance = fmt.Sprintf("It starts %s into %s. The times are from %s. The footage is copied with no new encoding.",
		m.Offset.Round(time.Second/10), filepath.Base(m.File), origin)
	if e.More, err = export.Cut(ctx, decoder, clips, capture.Options{FPS: s.FPS, TimeZone: s.TimeZone}); err != nil {
		return e, err
	}
	if !m.Before.IsZero() {
		before := s.shotAt(ctx, decoder, c, m.Before, capture.MaxPixels)
		e.Attached.Usual, _ = before.JPEG(capture.MaxPixels) // it may have none
	}
	shot := s.shotAt(ctx, decoder, c, cmp.Or(m.After, m.Peak), capture.MaxPixels)
	shot.LeastPixels = 0
	if e.Attached.Still, err = shot.JPEG(capture.MaxPixels); err != nil {
		return e, fmt.Errorf("%s cannot be read again: %w", m.File, err)
	}
	e.Width, e.Height, shot.Boxes = shot.Picture.Size.X, shot.Picture.Size.Y, m.Boxes
	for _, box := range m.Boxes {
		box = core.Rescale(box, space, shot.Picture.Size)
		e.Boxes = append(e.Boxes, alert.Box{X: box.Min.X, Y: box.Min.Y, Width: box.Dx(), Height: box.Dy()})
	}
	e.Attached.Snapshot, e.Attached.Crop, err = render.Snapshot(ctx, shot, capture.MaxPixels, nil, true)
	return e, err
}
