package dispatch

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/proof"
	"github.com/oddcam/oddcam/stream/notify"
)

func sized(kind string, size float32) alert.Anomaly {
	return alert.Anomaly{Score: 4, Size: size, Reason: alert.Reason{Kind: kind, Text: fmt.Sprint(kind, " ", size)}}
}

// update gives the notifier a later message of an event.
func (r *trial) update(m alert.Message, change func(*alert.Anomaly)) {
	m.Type, m.Time, m.Anomaly = alert.AnomalyUpdated, r.Now(), new(*m.Anomaly)
	change(m.Anomaly)
	r.take(m)
}

func (r *trial) texts() (texts []string) {
	for _, what := range r.received {
		texts = append(texts, what.Text[len("Sat 00:00: "):])
	}
	return texts
}

func TestACooldownHoldsBackNothingMoreSeriousThanWhatBeganIt(t *testing.T) {
	try(t, notify.Notifier{Cooldown: 10 * time.Minute}, func(t *testing.T, r *trial) {
		r.take(r.store(sized("too_fast", 0.3)))
		cat := r.store(sized("armed", 0.005))
		r.take(cat)
		r.update(cat, func(a *alert.Anomaly) { a.Size = 0.01 })
		r.take(r.store(sized("armed", 0.02)))
		r.take(r.store(sized("too_fast", 0.9)))
		entering := r.store(sized("armed", 0.015))
		r.take(entering)
		r.restartAfter(0)
		for range 2 {
			r.update(entering, func(a *alert.Anomaly) { a.Size = 0.1 })
		}
		r.pass(time.Hour)
		require.Equal(t, []string{"too_fast 0.3", "armed 0.005", "armed 0.015. 2 events were held back before it."},
			r.texts())
	})
}

func TestASummaryListsWhatIsArmedFirst(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		r.answerWith(errors.New("connection refused"))
		r.take(r.store(alert.Anomaly{Camera: "door", Reason: alert.Reason{Kind: "armed"}}))
		for range 100 {
			r.take(r.store(alert.Anomaly{Score: 9, Reason: alert.Reason{Kind: "armed"}, Labels: []string{"cat"}}))
			r.take(r.store(alert.Anomaly{Score: 9}))
		}
		r.answerWith(nil)
		r.pass(time.Minute)
		require.True(t, r.received[0].Urgent)
		require.Regexp(t, "^door,", r.received[0].Text)
	})
}

func TestAFilterThatCannotWorkLetsEventsThroughAndSaysSo(t *testing.T) {
	sound := proof.Life{Zones: []string{"till"}}
	for why, c := range map[string]struct {
		life proof.Life
		a    alert.Anomaly
	}{
		"Frigate is offline": {proof.Life{Unlabelled: "Frigate is offline"}, alert.Anomaly{Zones: sound.Zones}},
		"no camera has the zone till": {
			proof.Life{Zones: []string{}}, alert.Anomaly{Labels: []string{"person"}, Labelled: true},
		},
	} {
		try(t, notify.Notifier{Labels: []string{"person"}, Zones: sound.Zones, Trouble: true}, func(t *testing.T, r *trial) {
			live := func(life proof.Life, d time.Duration) {
				r.running["shop"] = proof.Span{Camera: "shop", Life: life}
				r.pass(d)
			}
			live(sound, time.Minute)
			r.take(r.store(alert.Anomaly{Zones: sound.Zones, Labels: []string{"cat"}, Labelled: true}))
			r.take(r.store(alert.Anomaly{Labels: []string{"Person"}, Labelled: true}))
			require.Empty(t, r.received)

			live(c.life, clockPeriod)
			r.take(r.store(c.a))
			live(c.life, time.Hour)
			require.Equal(t, []string{"shop", "oddcam: events are sent unfiltered"}, []string{r.titles()[0][:4], r.titles()[1]})
			require.Len(t, r.received, 2)
			require.Contains(t, r.received[0].Text, "Sent unfiltered")
			require.Contains(t, r.received[1].Text, why)
			require.Contains(t, r.log.Faults(), why)
			live(sound, time.Minute)
			require.Empty(t, r.log.Faults())
		})
	}
}

func TestABetterPictureFollowsAStandInToThePhone(t *testing.T) {
	try(t, notify.Notifier{Type: notify.Ntfy}, func(t *testing.T, r *trial) {
		for _, failure := range []error{nil, errors.New("connection refused")} {
			r.answerWith(failure)
			m := r.store(alert.Anomaly{SnapshotPending: true})
			r.take(m)
			for _, name := range []string{"large.jpg", "later.jpg"} {
				r.update(m, func(a *alert.Anomaly) { a.SnapshotPending, a.Evidence.Snapshot = false, name })
			}
		}
		r.answerWith(nil)
		r.pass(time.Minute)
		var sent []string
		for _, what := range r.received {
			sent = append(sent, fmt.Sprintf("%s %t", what.Pictures[0], what.IsUpdate))
		}
		require.Equal(t, []string{"e1.jpg false", "large.jpg true", "large.jpg false"}, sent)
	})
}

type fetchless struct{ *trial }

func (fetchless) Fetch(context.Context, string, string) ([]byte, error) {
	return nil, context.DeadlineExceeded
}

func TestAPictureThatCannotBeFetchedIsCounted(t *testing.T) {
	try(t, notify.Notifier{}, func(t *testing.T, r *trial) {
		r.Archive = fetchless{r}
		r.event("shop")
		require.Len(t, r.received, 1)
		require.Equal(t, map[string]int64{"notified_pictures": 1}, r.log.Dropped())
	})
}
