package event

import (
	"cmp"
	"image"
	"slices"
	"time"
)

// Person is the label that outranks the rest.
const Person = "person"

const (
	// A label is sure once the squares of its scores add up to sureFrom, and to a share of the highest sum. People are
	// often taken for animals by night, so theirs is the smaller.
	sureFrom, otherShare, personShare = 0.55, 0.3, 0.1
	// An event is looked at until a label's add up to settledFrom, unless it is of an intruder.
	settledFrom = 2
	// What moves is no longer in its boxes after goneAfter.
	goneAfter = 1500 * time.Millisecond
)

// A Subject is something to name, in the pixels of the grid. It stands if it has come to stay.
type Subject struct {
	Box    image.Rectangle
	Stands bool
}

// A Sighting is what one look has called a subject.
type Sighting struct {
	Subject
	// Serial counts them from 1.
	Serial int
	At     time.Duration
	Label  string
	Score  float32
}

// IsNear reports whether a box may be of the same thing, a moment before or after.
func (s Sighting) IsNear(box image.Rectangle) bool {
	return s.Box.Inset(-max(s.Box.Dx(), s.Box.Dy()) / 2).Overlaps(box)
}

// Votes sum up the sightings of one thing, the highest first.
type Votes []vote

type vote struct {
	label string
	sum   float32
}

// Add takes in a sighting.
func (v *Votes) Add(s Sighting) {
	at := slices.IndexFunc(*v, func(own vote) bool { return own.label == s.Label })
	if at < 0 {
		at, *v = len(*v), append(*v, vote{label: s.Label})
	}
	(*v)[at].sum += s.Score * s.Score
	slices.SortStableFunc(*v, func(a, b vote) int { return cmp.Compare(b.sum, a.sum) })
}

// IsSureOf reports whether they call for a label.
func (v Votes) IsSureOf(label string) bool { return slices.Contains(v.labels(), label) }

// labels returns those that are sure, a person first.
func (v Votes) labels() (labels []string) {
	for _, own := range v {
		switch {
		case own.sum < sureFrom:
		case own.label == Person && own.sum >= personShare*v[0].sum:
			labels = slices.Insert(labels, 0, Person)
		case own.sum >= otherShare*v[0].sum:
			labels = append(labels, own.label)
		}
	}
	return labels
}

func (t *track) stands() bool { return t.Cause.Group.Stands }

// AppendSubjects appends the latest boxes of the tracks that have yet to be named for sure.
func (e *Tracker) AppendSubjects(subjects []Subject, now time.Duration) []Subject {
	for i := range e.tracks {
		t := &e.tracks[i]
		isSettled := len(t.votes) > 0 && t.votes[0].sum >= settledFrom && !t.Cause.Intrusion
		if !t.live || t.muted || isSettled || t.Cause.Unnamed || (now-t.LastTime > goneAfter && !t.stands()) {
			continue
		}
		for _, box := range t.Boxes {
			subjects = append(subjects, Subject{box, t.stands()})
		}
	}
	return subjects
}

// name gives a track the sightings of it that it has not had, and reports whether its labels have changed.
// A person stays among them.
func (t *track) name(sightings []Sighting) (hasChanged bool) {
	before := t.Labels
	for _, s := range sightings {
		if s.Serial > t.named && s.Stands == t.stands() && slices.ContainsFunc(t.trail[:], s.IsNear) {
			t.votes.Add(s)
			t.named, t.Labels = s.Serial, t.votes.labels()
		}
	}
	if slices.Contains(before, Person) && !slices.Contains(t.Labels, Person) {
		t.Labels = slices.Insert(t.Labels, 0, Person)
	}
	if t.Cause.Unnamed {
		t.Labels = nil
	}
	return len(before) != len(t.Labels) || slices.ContainsFunc(before, func(label string) bool {
		return !slices.Contains(t.Labels, label)
	})
}

// HasProwler reports whether a person is about at an hour when the place is otherwise empty.
func (e *Tracker) HasProwler() bool {
	for i := range e.tracks {
		if t := &e.tracks[i]; t.live && t.Cause.Group.Untimely && slices.Contains(t.Labels, Person) {
			return true
		}
	}
	return false
}
