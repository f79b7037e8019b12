package scan

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/stream/alert"
)

// space is what a moment's boxes are in, whatever the size of a file's pictures.
var space = image.Pt(1000, 1000)

// A Moment is a stretch of a camera's footage that a scan lists.
type Moment struct {
	Rank             int
	Start, Peak, End time.Time
	// Score is over that of the camera's ordinary peaks.
	Score         float32
	Reason        alert.Reason
	Zones, Labels []string
	Camera        string
	// Source is the index of its camera. It starts at Offset in File.
	Source int
	File   string
	Offset time.Duration
	// Boxes are those of its peak.
	Boxes []image.Rectangle
	// Before and After, for a change, are the times of the pictures that show it best.
	Before, After time.Time
	// Exported is the path of its ZIP, if it has been given one.
	Exported string

	// isLook says that it is ranked for how the place looks, not for an event.
	isLook           bool
	snapshot, before []byte
}

func (c *camera) newMoment(start, peak, end time.Time) *Moment {
	return &Moment{Camera: c.name, Source: c.index, Start: start, Peak: peak, End: end}
}

// setBoxes takes some in a picture of a size.
func (m *Moment) setBoxes(size image.Point, boxes ...image.Rectangle) {
	m.Boxes = nil
	for _, box := range boxes {
		m.Boxes = append(m.Boxes, core.Rescale(box, size, space))
	}
}

// regions returns its boxes as LEFT,TOP,RIGHT,BOTTOM in fractions of the picture, with spaces between.
func (m *Moment) regions() string {
	var regions []string
	share := func(x int) float64 { return float64(x) / float64(space.X) }
	for _, b := range m.Boxes {
		region := fmt.Sprintf("%.3f,%.3f,%.3f,%.3f", share(b.Min.X), share(b.Min.Y), share(b.Max.X), share(b.Max.Y))
		regions = append(regions, region)
	}
	return strings.Join(regions, " ")
}

func (m *Moment) String() string {
	return fmt.Sprintf("%2d  %s  %6s  %s  score %.1f  %s", m.Rank, m.Start.Format(time.DateTime), m.Length(), m.Camera,
		m.Score, m.Reason.Text)
}

// Length is in whole seconds, and at least one.
func (m *Moment) Length() time.Duration {
	return max(m.End.Sub(m.Start).Round(time.Second), time.Second)
}

func (m *Moment) isWithin(gap time.Duration, other *Moment) bool {
	return m.Source == other.Source && m.Start.Sub(other.End) <= gap && other.Start.Sub(m.End) <= gap
}

func (m *Moment) extend(by *Moment) {
	// A movement says more than a look does, if it is much of the moment.
	if m.isLook && !by.isLook && 3*by.Length() >= m.Length() {
		m.Reason, m.Zones = by.Reason, by.Zones
		m.Peak, m.Boxes, m.isLook = by.Peak, by.Boxes, false
	}
	for _, label := range by.Labels {
		if !slices.Contains(m.Labels, label) {
			m.Labels = append(slices.Clip(m.Labels), label)
		}
	}
	m.Start = slices.MinFunc([]time.Time{m.Start, by.Start}, time.Time.Compare)
	m.End = slices.MaxFunc([]time.Time{m.End, by.End}, time.Time.Compare)
}
