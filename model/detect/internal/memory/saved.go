package memory

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const sectionVersion = 1

// saved is a memory's section. Its field names are part of the format.
type saved struct {
	Occasions []occasion
	Present   occasion
	Footage   time.Duration
	Tally     tally
	Accounts  []savedAccount
}

type savedAccount struct {
	Name   string
	Record windows
	// Measures has the name of each of the Histories.
	Measures  []string
	Histories []history
}

// Save implements [section.Part].
func (m *Memory) Save() []byte {
	s := saved{Occasions: m.occasions, Present: m.present, Footage: m.footage, Tally: m.tally}
	for _, a := range m.accounts {
		account := savedAccount{Name: a.name, Record: a.record.windows}
		for _, series := range a.series {
			account.Measures = append(account.Measures, series.Name)
			account.Histories = append(account.Histories, series.settled())
		}
		s.Accounts = append(s.Accounts, account)
	}
	return section.Encode(sectionVersion, s)
}

// settled returns the history, in which nothing waits to be assumed.
func (s *series) settled() history {
	all := *s
	all.Assumed = slices.Clone(s.Assumed)
	all.assume(s.older)
	all.assume(s.newer)
	return all.history
}

// Restore implements [section.Part], once the accounts are open. A measure that the section
// lacks starts empty.
func (m *Memory) Restore(data []byte) error {
	var s saved
	if _, err := section.Decode(data, sectionVersion, &s); err != nil {
		return err
	}
	negative := func(o occasion) bool { return o.Hour < 0 }
	if len(s.Occasions) > keptOccasions || slices.ContainsFunc(s.Occasions, negative) || negative(s.Present) ||
		min(s.Footage, s.Tally.Footage, time.Duration(s.Tally.Spent)) < 0 {
		return errors.New("the occasions are out of range")
	}
	m.occasions = append(m.occasions, s.Occasions...)
	m.present, m.footage, m.tally = s.Present, s.Footage, s.Tally
	for series := range m.eachSeries {
		series.Peaks = series.Peaks[:len(m.occasions)*m.places.count()]
	}
	for _, account := range s.Accounts {
		at := slices.IndexFunc(m.accounts, func(a *Account) bool { return a.name == account.Name })
		if at < 0 {
			return fmt.Errorf("cue %q: %w", account.Name, section.ErrVersion)
		}
		if err := m.accounts[at].restore(account); err != nil {
			return fmt.Errorf("cue %q: %w", account.Name, err)
		}
	}
	m.allowAll()
	return nil
}

func (a *Account) restore(s savedAccount) error {
	if len(s.Measures) != len(s.Histories) {
		return errors.New("the measures have no histories")
	}
	for i, h := range s.Histories {
		at := slices.IndexFunc(a.series, func(own *series) bool { return own.Name == s.Measures[i] })
		if at < 0 {
			return fmt.Errorf("measure %q: %w", s.Measures[i], section.ErrVersion)
		}
		own := &a.series[at].history
		fits := len(h.Peaks) == len(own.Peaks) && len(h.Present) == len(own.Present) && len(h.Assumed) == len(own.Assumed)
		if !fits || !core.InRange(h.Present) || !core.InRange(h.Assumed) {
			return errors.New("the peaks do not fit the places")
		}
		h.Peaks = append(own.Peaks[:0], h.Peaks...) // which has room for all to come
		*own = h
	}
	return a.record.restore(s.Record)
}

func (r *record) restore(w windows) error {
	if !core.InRange(w.Peaks) || !core.InRange([]float32{w.Peak}) || w.Elapsed < 0 || w.Elapsed > window {
		return errors.New("the record is out of range")
	}
	w.Peaks = append(r.Peaks[:0], w.Peaks[max(0, len(w.Peaks)-keptWindows):]...)
	r.windows = w
	r.rank()
	return nil
}
