package dispatch

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

func allows(list []string, name string) bool { return len(list) == 0 || slices.Contains(list, name) }

// picks applies the filters, but for the hours. One that cannot work lets everything through.
func (n *Notifier) picks(a alert.Anomaly) bool {
	s := n.Settings
	isInZone := len(s.Zones) == 0 || len(n.lostZones) > 0 ||
		slices.ContainsFunc(a.Zones, func(zone string) bool { return slices.Contains(s.Zones, zone) })
	hasLabel := len(s.Labels) == 0 || !a.Labelled ||
		slices.ContainsFunc(s.Labels, func(name string) bool { return alert.HasLabel(a.Labels, name) })
	return allows(s.Cameras, a.Camera) && allows(s.Kinds, a.Reason.Kind) && isInZone && hasLabel && a.Score >= s.MinScore
}

func (n *Notifier) wants(a alert.Anomaly) bool {
	s := n.Settings
	if a.WalkTest {
		return !s.NoEvents && allows(s.Cameras, a.Camera)
	}
	isInHours := len(s.Hours) == 0 || s.Hours.Contains(n.local(a.StartedAt, a.TimeZone))
	return !s.NoEvents && !a.Muted && (!s.NoAnimals || !a.IsSmallAnimal()) && n.picks(a) && isInHours
}

// whyUnfiltered returns a sentence, if an event has come past a filter that could not work.
func (n *Notifier) whyUnfiltered(a alert.Anomaly) string {
	switch {
	case len(n.Settings.Labels) > 0 && !a.Labelled:
		return "Sent unfiltered, since nothing could say what it is."
	case len(n.lostZones) > 0:
		return "Sent unfiltered, since " + n.lostZonesText() + "."
	}
	return ""
}

func (n *Notifier) lostZonesText() string {
	return "no camera has the zone " + strings.Join(n.lostZones, " or ")
}

// checkFilters learns from the cameras' proofs whether the filters can work, and returns why not.
func (n *Notifier) checkFilters(proofs *proof.Ledger) (lapses []string) {
	spans := slices.DeleteFunc(proofs.Latest(), func(s proof.Span) bool { return !allows(n.Settings.Cameras, s.Camera) })
	// A camera that was removed, or has stopped, keeps no zone alive.
	spans = slices.DeleteFunc(spans, func(s proof.Span) bool { return n.Now().Sub(s.Until) > digestSpan })
	n.lostZones = slices.DeleteFunc(slices.Clone(n.Settings.Zones), func(zone string) bool {
		return len(spans) == 0 || slices.ContainsFunc(spans, func(s proof.Span) bool { return s.MayHave(zone) })
	})
	if len(n.lostZones) > 0 {
		lapses = append(lapses, n.lostZonesText())
	}
	for _, s := range spans {
		if len(n.Settings.Labels) > 0 && s.Unlabelled != "" {
			lapses = append(lapses, "nothing labels "+s.Camera+": "+s.Unlabelled)
		}
	}
	return lapses
}

// reportLapses tells of filters that cannot work, once that has lasted.
func (n *Notifier) reportLapses(s *state, lapses []string) {
	if len(lapses) == 0 {
		n.unfiltered.Report(nil)
		n.filteredAt, s.Lapses = time.Now(), nil
		return
	}
	text := shortened(strings.Join(lapses, "; "), mostNoticeText)
	n.unfiltered.Report(errors.New(text))
	isNews := slices.ContainsFunc(lapses, func(lapse string) bool { return !slices.Contains(s.Lapses, lapse) })
	if isNews && n.Settings.Trouble && time.Since(n.filteredAt) >= recoveryAfter {
		s.queue(item{Type: filterType, Title: "oddcam: events are sent unfiltered", Text: "That is since " + text + "."})
		s.Lapses = lapses
	}
}
