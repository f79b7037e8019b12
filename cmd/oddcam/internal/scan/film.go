package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/render"
)

const (
	clipsName = "clips"
	// The summary shows up to excerptReach before and after each moment's peak, and a margin around a short one.
	// The clip of a passage or of a change reaches to passageReach.
	excerptReach, passageReach, excerptMargin = 5 * time.Second, 30 * time.Second, 2 * time.Second
	// Pictures have from leastPixels, which a caption needs, up to mostPixels.
	leastPixels, mostPixels = 640 * 360, 960 * 540
	// stillShownFor is how long each still lasts.
	stillShownFor = 700 * time.Millisecond
	// boxesFor is how near its peak a moment's boxes are still in the right place.
	boxesFor = 300 * time.Millisecond
)

// Clip returns the path of the moment's own, from the report's folder.
func (m *Moment) Clip() string { return fmt.Sprintf("%s/%d.mp4", clipsName, m.Rank) }

// filmAll gives each moment its clip and its pictures. The most unusual ones also make a summary.
func (s *scanner) filmAll(ctx context.Context, moments []*Moment) error {
	if err := s.clearClips(); err != nil {
		return err
	}
	err := each(ctx, s, "picturing", s.cameras, func(ctx context.Context, decoder *capture.Decoder, c *camera) error {
		middle := c.files[len(c.files)/2].Start
		c.picture, _ = s.shotAt(ctx, decoder, c, middle, mostPixels).JPEG(leastPixels) // it may have none
		return nil
	})
	if err != nil || len(moments) == 0 {
		return err
	}
	if s.Question != Unusual {
		return each(ctx, s, "filming", moments, func(ctx context.Context, decoder *capture.Decoder, m *Moment) error {
			return s.film(ctx, decoder, m, nil)
		})
	}
	summary, err := render.NewFilm(ctx, filepath.Join(s.Out, SummaryName), detect.Interval)
	if err != nil {
		return err
	}
	decoder := <-s.decoders
	for i := 0; i < len(moments) && err == nil; i++ {
		s.Progress("filming", float64(i)/float64(len(moments)))
		err = s.film(ctx, decoder, moments[i], summary)
	}
	s.decoders <- decoder
	if closed := summary.Close(); ctx.Err() == nil {
		return errors.Join(err, closed)
	}
	return context.Cause(ctx)
}

// clearClips removes an earlier scan's films, which would pass for this one's. It marks their folder as ours.
func (s *scanner) clearClips() error {
	folder := filepath.Join(s.Out, clipsName)
	mark := filepath.Join(folder, archive.ScanMark)
	entries, _ := os.ReadDir(folder)
	if _, err := os.Stat(mark); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s: has files that no scan wrote: choose another --out", folder)
	}
	for _, entry := range entries {
		if ownClip.MatchString(entry.Name()) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return os.WriteFile(mark, nil, 0o666)
}

var ownClip = regexp.MustCompile(`^\d+\.mp4$`)

// excerpt returns the footage that a moment's clip shows.
func (s *scanner) excerpt(m *Moment) []archive.Clip {
	c, reach, before, after := s.cameraOf(m), excerptReach, excerptMargin, excerptMargin
	if s.Question != Unusual {
		reach = passageReach
	}
	if !m.Before.IsZero() { // what has settled took some time to come
		before = reach / 2
	}
	if c.step() > samplePeriod {
		reach, before, after = excerptReach/stillShownFor*c.step(), 2*c.step(), 2*c.step()
	}
	return c.between(m.Peak.Add(max(-reach, m.Start.Sub(m.Peak)-before)), m.Peak.Add(min(reach, m.End.Sub(m.Peak)+after)))
}

// film writes a moment's clip, and adds it to the summary if there is one. A file that cannot be read again
// costs only those and its pictures.
func (s *scanner) film(ctx context.Context, decoder *capture.Decoder, m *Moment, summary *render.Film) error {
	clip, err := render.NewFilm(ctx, filepath.Join(s.Out, m.Clip()), detect.Interval)
	if err != nil {
		return err
	}
	var best render.Shot
	var shown time.Duration
	c := s.cameraOf(m)
	isSlow := c.step() > samplePeriod
	for f := range s.frames(ctx, decoder, s.excerpt(m), capture.Options{PicturePixels: mostPixels}) {
		shot := render.Shot{Picture: f.Picture, Time: f.Filmed.Sub(m.Peak), Space: space, LeastPixels: leastPixels}
		if shot.Time.Abs() <= boxesFor || !m.Before.IsZero() {
			shot.Boxes = m.Boxes
		}
		if best.Picture == nil || shot.Time.Abs() < best.Time.Abs() {
			best = shot
		}
		shot.Caption = ascii(fmt.Sprintf("%d. %s %.20s: %s", m.Rank, f.Filmed.Format(time.DateTime), m.Camera, m.Reason.Text))
		if shown += stillShownFor; isSlow {
			shot.Time = shown
		}
		shot.Time += time.Duration(m.Rank) * never // so that the summary takes the next moment for a cut
		if err := clip.Add(shot); err != nil {
			return err
		} else if summary != nil {
			if err := summary.Add(shot); err != nil {
				return errors.Join(err, clip.Close())
			}
		}
	}
	if !m.Before.IsZero() {
		before := s.shotAt(ctx, decoder, c, m.Before, mostPixels)
		best = s.shotAt(ctx, decoder, c, m.After, mostPixels)
		before.Boxes, best.Boxes = m.Boxes, m.Boxes
		m.before, _ = before.JPEG(leastPixels)
	}
	m.snapshot, _ = best.JPEG(leastPixels)
	return cmp.Or(context.Cause(ctx), clip.Close())
}

// shotAt returns the first picture from a time on, if there is one within some seconds.
func (s *scanner) shotAt(
	ctx context.Context, decoder *capture.Decoder, c *camera, at time.Time, pixels int,
) render.Shot {
	shot := render.Shot{Space: space, LeastPixels: leastPixels}
	for _, within := range []time.Duration{time.Second / 4, longestJoin} {
		for f := range s.frames(ctx, decoder, c.between(at, at.Add(within)), capture.Options{PicturePixels: pixels}) {
			shot.Picture = cmp.Or(shot.Picture, f.Picture)
		}
		if shot.Picture != nil {
			break
		}
	}
	return shot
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
