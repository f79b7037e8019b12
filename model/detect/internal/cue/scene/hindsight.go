package scene

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
)

// studyDays is what a whole recording counts for, so that its atoms about fill a dictionary.
const studyDays = 3

// Hindsight is the cue for a recording that can be gone through again. It studies all of it first,
// and then explains a look by those of any other occasion, earlier or later.
type Hindsight struct {
	cue *Pixels
	// period is the time between pictures, and worth what each counts for.
	period, worth time.Duration
	// pace makes an occasion as long as maturity.
	pace float64
}

// NewHindsight returns the cue that is to study so many pictures.
// They may be small, since the finest scale is left out.
func NewHindsight(grid core.Grid, ignored []bool, pictures int, period, occasion time.Duration) *Hindsight {
	c := New(grid, ignored, DefaultMethod())
	c.coder.hindsight = true
	for _, s := range c.scales {
		s.mask(grid, ignored)
	}
	return &Hindsight{
		cue: c, period: period, worth: studyDays * 24 * time.Hour / time.Duration(max(pictures, 1)),
		pace: float64(maturity) / float64(max(occasion, period)),
	}
}

// Spec is as [Pixels.Spec].
func (h *Hindsight) Spec() cue.Spec { return h.cue.Spec() }

// Study learns from the picture at some time in the footage.
func (h *Hindsight) Study(picture *image.Gray, at time.Duration) {
	for _, s := range h.load(picture) {
		for i := range s.blocks {
			b := &s.blocks[i]
			if b.refresh(h.age(at)) {
				h.cue.coder.search(b, 1, minutes(h.age(at)))
			}
			b.learn(h.age(at), h.worth)
		}
	}
}

// Rewind comes before each pass of [Hindsight.Read].
func (h *Hindsight) Rewind() {
	for _, s := range h.cue.scales {
		clear(s.outliers.outliers.Data)
		clear(s.outliers.backlog)
		for i := range s.blocks {
			s.blocks[i].coded = -recodeAfter
		}
	}
}

// Read returns what a picture shows that no other occasion explains, valid until the next call.
// It stands for so many of the recording's.
func (h *Hindsight) Read(picture *image.Gray, at time.Duration, pictures int) []cue.Reading {
	c := h.cue
	c.readings = c.readings[:0]
	for i, s := range h.load(picture) {
		s.code(&c.coder, h.age(at), nil)
		s.outliers.advance(time.Duration(pictures) * h.period)
		c.readings = s.appendNews(c.readings, c.grid, markedScale+i)
	}
	return c.readings
}

func (h *Hindsight) age(at time.Duration) time.Duration { return time.Duration(h.pace * float64(at)) }

func (h *Hindsight) load(picture *image.Gray) []*scale {
	scales := h.cue.scales[markedScale:]
	h.cue.load(scales, picture)
	return scales
}
