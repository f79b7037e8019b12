package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/proof"
)

const (
	// A gap of over longestUntold is told once it has ended, or once no proof has come for silentAfter.
	longestUntold = 55 * time.Second
	silentAfter   = longestUntold + proof.Period
)

// A proven says how far a camera's gaps have been told.
type proven struct {
	// Span is the last whose start has been looked at.
	Span string `json:"span"`
	// Silent is the end of its proof, if the owner has been told that no more is coming.
	Silent time.Time `json:"silent,omitzero"`
}

// A hearing is when a proof was first seen. That goes by no wall clock, so two that differ do no harm.
type hearing struct{ until, at time.Time }

// reportGaps tells of the times for which cameras have left no proof. Those that stop together, as
// on one machine, go in one notice.
func (n *Notifier) reportGaps(s *state, proofs *proof.Ledger) {
	isNew := s.Proven == nil
	if isNew {
		s.Proven = map[string]proven{}
	}
	var silent, back notice
	for _, last := range proofs.Latest() {
		camera := last.Camera
		if !n.heard[camera].until.Equal(last.Until) {
			n.heard[camera] = hearing{last.Until, time.Now()}
		}
		p := s.Proven[camera]
		if isNew || !allows(n.Settings.Cameras, camera) {
			p = n.provenFromNow(last)
		}
		gaps := n.describeStops(proofs, last, p.Span)
		switch {
		case len(gaps) > 0:
			back.add(camera, gaps...)
			p.Silent = time.Time{}
		case !p.Silent.IsZero() && !p.Silent.Equal(last.Until):
			back.add(camera, camera+" is heard from again, and was running meanwhile.")
			p.Silent = time.Time{}
		case p.Silent.IsZero() && time.Since(n.heard[camera].at) > silentAfter && allows(n.Settings.Cameras, camera):
			silent.add(camera, "Nothing has come from "+camera+" since "+n.clock(last.Until, last.TimeZone)+".")
			p.Silent = last.Until
		}
		p.Span = last.ID
		s.Proven[camera] = p
	}
	back.queue(s, "is running again", "are running again", "")
	silent.queue(s, "is not being watched", "are not being watched",
		"Unless that is meant, check oddcam, its machine and its network.")
}

// provenFromNow passes over what came before the notifier, such as a camera that was removed long ago.
func (n *Notifier) provenFromNow(last proof.Span) proven {
	if n.Now().Sub(last.Until) > digestSpan {
		return proven{last.ID, last.Until}
	}
	return proven{Span: last.ID}
}

// describeStops returns a line for each gap in a camera's spans after one of them.
func (n *Notifier) describeStops(proofs *proof.Ledger, last proof.Span, after string) (lines []string) {
	if last.ID == after {
		return nil
	}
	spans := proofs.Of(last.Camera)
	spans = spans[max(0, slices.IndexFunc(spans, func(s proof.Span) bool { return s.ID == after })):]
	for i, s := range spans[1:] {
		if stopped := spans[i].Until; s.From.Sub(stopped) > longestUntold {
			lines = append(lines, fmt.Sprintf("%s was not watched for %s, from %s to %s.",
				s.Camera, length(s.From.Sub(stopped)), n.clock(stopped, s.TimeZone), n.clock(s.From, s.TimeZone)))
		}
	}
	return lines
}

// A notice gathers the same news of several cameras.
type notice struct{ cameras, lines []string }

func (g *notice) add(camera string, lines ...string) {
	g.cameras, g.lines = append(g.cameras, camera), append(g.lines, lines...)
}

func (g *notice) queue(s *state, ofOne, ofMany, advice string) {
	if len(g.cameras) == 0 {
		return
	}
	title := g.cameras[0] + " " + ofOne
	if len(g.cameras) > 1 {
		title = fmt.Sprint(len(g.cameras), " cameras ", ofMany)
	}
	text := shortened(strings.Join(g.lines, "\n"), mostNoticeText)
	s.queue(item{Type: gapType, Title: title, Text: strings.TrimSpace(text + "\n" + advice)})
}
