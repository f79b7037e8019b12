package scan

import (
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
	// A passage's clip reaches to passageReach.
	excerptReach, passageReach, excerptMargin = 5 * time.Second, 30 * time.Second, 2 * time.Second
	// Pictures have from leastPixels, which a caption needs, up to mostPixels.
	leastPixels, mostPixels = 640 * 360, 960 * 540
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
		c.picture = s.pictureAt(ctx, decoder, instant{file: c.files[len(c.files)/2]}, nil)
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

// excerpt returns the time that a moment's clip shows.
func (s *scanner) excerpt(m *Moment) (from, to time.Time) {
	reach, margin := excerptReach, excerptMargin
	if s.Question == Moved {
		reach = passageReach
	}
	if m.camera.isSlow() {
		reach, margin = reach/stillShownFor*m.camera.step(), 2*m.camera.step()
	}
	peak := m.peak.time()
	return peak.Add(max(-reach, m.Start.Sub(peak)-margin)), peak.Add(min(reach, m.End.Sub(peak)+margin))
}

// film writes a moment's clip, and adds it to the summary if there is one.
func (s *scanner) film(ctx context.Context, decoder *capture.Decoder, m *Moment, summary *render.Film) (err error) {
	clip, err := render.NewFilm(ctx, filepath.Join(s.Out, m.Clip()), detect.Interval)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clip.Close()) }()
	var best render.Shot
	var shown time.Duration
	for _, p := range m.camera.spans(s.excerpt(m)) {
		options := s.pictureOptions(p)
		options.Grid = m.grid()
		for f, err := range decoder.Frames(ctx, capture.SourceOf(p.file.Clip), options) {
			if err != nil || f.Picture == nil {
				continue // damage has been named already
			}
			at := instant{p.file, f.Time}.time()
			shot := render.Shot{Picture: f.Picture, Time: at.Sub(m.peak.time()), Space: f.Grid.Size(), LeastPixels: leastPixels}
			if shot.Time.Abs() <= boxesFor || s.Question == Changed {
				shot.Boxes = m.boxes
			}
			if best.Picture == nil || shot.Time.Abs() < best.Time.Abs() {
				best = shot
			}
			shot.Caption = ascii(fmt.Sprintf("%d. %s %.20s: %s", m.Rank, at.Format(time.DateTime), m.Camera(), m.Reason.Text))
			if shown += stillShownFor; m.camera.isSlow() {
				shot.Time = shown
			}
			shot.Time += time.Duration(m.Rank) * never // so that the summary takes the next moment for a cut
			if err := addTo(shot, clip, summary); err != nil {
				return err
			}
		}
	}
	if best.Picture == nil {
		return fmt.Errorf("%s: cannot be read again at %s", m.peak.file.Path, m.peak.offset)
	}
	if m.compared != nil {
		m.before, m.snapshot = s.pictureAt(ctx, decoder, m.compared[0], m), s.pictureAt(ctx, decoder, m.compared[1], m)
		return nil
	}
	m.snapshot, err = best.JPEG(leastPixels)
	return err
}

func addTo(shot render.Shot, clip, summary *render.Film) error {
	if err := clip.Add(shot); err != nil || summary == nil {
		return err
	}
	return summary.Add(shot)
}

func (s *scanner) pictureOptions(p span) capture.Options {
	return capture.Options{FPS: s.FPS, TimeZone: s.TimeZone, PicturePixels: mostPixels, From: p.from, Until: p.until}
}

// pictureAt returns a JPEG of an instant, with the boxes of a moment if there is one, or else nil.
func (s *scanner) pictureAt(ctx context.Context, decoder *capture.Decoder, at instant, m *Moment) (jpeg []byte) {
	options := s.pictureOptions(span{at.file, at.offset, at.offset + time.Second/4})
	for f, err := range decoder.Frames(ctx, capture.SourceOf(at.file.Clip), options) {
		if err == nil && f.Picture != nil && jpeg == nil {
			shot := render.Shot{Picture: f.Picture, Space: f.Grid.Size(), LeastPixels: leastPixels}
			if m != nil {
				shot.Boxes = m.boxes
			}
			jpeg, _ = shot.JPEG(leastPixels)
		}
	}
	return jpeg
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
