package scan

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/render"
)

const (
	// The summary shows up to excerptReach before and after each moment's peak, and a second around a short one.
	excerptReach = 5 * time.Second
	// Pictures have from leastPixels, which a caption needs, up to mostPixels.
	leastPixels, mostPixels = 640 * 360, 960 * 540
	// boxesFor is how near its peak a moment's boxes are still in the right place.
	boxesFor = 300 * time.Millisecond
)

// writeSummary films the moments by rank, and gives each its snapshot.
func (s *scanner) writeSummary(ctx context.Context, moments []*Moment) error {
	film, err := render.NewFilm(ctx, filepath.Join(s.Out, SummaryName), detect.Interval)
	if err != nil {
		return err
	}
	decoder := <-s.decoders
	for i := 0; i < len(moments) && err == nil; i++ {
		s.Progress("filming", float64(i)/float64(len(moments)))
		err = s.film(ctx, decoder, moments[i], film)
	}
	if closed := film.Close(); ctx.Err() == nil {
		return errors.Join(err, closed)
	}
	return context.Cause(ctx)
}

func (s *scanner) film(ctx context.Context, decoder *capture.Decoder, m *Moment, film *render.Film) error {
	file, peak := m.peak.file, m.peak.offset
	reach, margin := excerptReach, time.Second
	if m.camera.isSlow() {
		reach, margin = excerptReach/stillShownFor*m.camera.step(), 2*m.camera.step()
	}
	options := capture.Options{
		Grid: m.camera.model.Grid(), FPS: s.FPS, TimeZone: s.TimeZone, PicturePixels: mostPixels,
		From:  max(0, peak-reach, m.Start.Sub(file.start)-margin),
		Until: min(peak+reach, m.End.Sub(file.start)+margin),
	}
	var best render.Shot
	for f, err := range decoder.Frames(ctx, capture.SourceOf(file.Clip), options) {
		if err != nil || f.Picture == nil {
			continue // damage has been named already
		}
		shot := render.Shot{Picture: f.Picture, Time: f.Time, Space: f.Grid.Size(), LeastPixels: leastPixels}
		if (f.Time - peak).Abs() <= boxesFor {
			shot.Boxes = m.boxes
		}
		if best.Picture == nil || (f.Time-peak).Abs() < (best.Time-peak).Abs() {
			best = shot
		}
		shot.Caption = ascii(fmt.Sprintf("%d. %s %.20s: %s", m.Rank, file.start.Add(f.Time).Format(time.DateTime),
			m.Camera(), m.Reason.Text))
		if m.camera.isSlow() {
			shot.Time = time.Duration(f.Number) * stillShownFor
		}
		shot.Time += time.Duration(m.Rank) * never // so that the film takes the next moment for a cut
		if err := film.Add(shot); err != nil {
			return err
		}
	}
	if best.Picture == nil {
		return fmt.Errorf("%s: cannot be read again at %s", file.Path, peak)
	}
	var err error
	m.snapshot, err = best.JPEG(leastPixels)
	return err
}

// ascii leaves only what a caption's font has.
func ascii(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, strings.ReplaceAll(text, "×", "x"))
}
