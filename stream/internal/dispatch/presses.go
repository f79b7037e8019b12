package dispatch

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/steer"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	// pressesKept is more than are made in the life of a button.
	pressesKept = 500
	// ntfy speaks every 45 s, so a subscription that is silent for silentTopic is dead.
	silentTopic = 3 * time.Minute
	// pressPatience is how long a press waits for a camera that is starting.
	pressPatience = time.Minute
)

// A heardPress is the ID of a message on the presses' topic, and its pass if that was good.
type heardPress struct {
	ID   string `json:"id"`
	Pass string `json:"pass,omitempty"`
}

// pressTopic returns the URL of a second topic on an ntfy server, through which a phone that cannot reach
// oddcam presses its buttons. A server that wants a login may refuse those, so there a link is preferred.
func (n *Notifier) pressTopic() *url.URL {
	topic, err := url.Parse(n.Settings.URL)
	if err != nil || n.Settings.Type != notify.Ntfy || n.Settings.NoEvents || n.Press == nil {
		return nil
	}
	if hasLogin := n.Settings.Token != "" || topic.User != nil || topic.Query().Has("auth"); hasLogin &&
		n.Links.Base != "" {
		return nil
	}
	alerts := path.Clean(topic.Path)
	topic.Path = path.Join(path.Dir(alerts), "oddcam-presses-"+n.Links.Derive("presses of "+topic.Host+alerts))
	return topic
}

// button returns one with no URL if a phone has no way to press it.
func (n *Notifier) button(label, action string, a alert.Anomaly) Action {
	if topic := n.pressTopic(); topic != nil {
		topic.User, topic.RawQuery = nil, ""
		press := action + " " + a.EventID
		return Action{label, topic.String(), press + " " + n.Links.Pass(press)}
	} else if link := n.Links.To(a.EventID); link != "" {
		return Action{Label: label, URL: link + action}
	}
	return Action{}
}

// listen obeys the presses on the topic, if there is one, until ctx ends.
func (n *Notifier) listen(ctx context.Context) {
	topic := n.pressTopic()
	if topic == nil {
		return
	}
	name := n.Settings.String()
	deaf := n.Reporter.Track(fault.Kind{
		Began: "the buttons of notifier " + name + " are not heard",
		Ended: "the buttons of notifier " + name + " are heard again",
	})
	defer deaf.Forget()
	for pauses := async.Pauses(time.Second, time.Minute); ctx.Err() == nil; {
		began := time.Now()
		err := n.subscribe(ctx, topic.JoinPath("json"), func() { deaf.Report(nil) })
		if time.Since(began) > silentTopic {
			pauses.Reset()
		} else if ctx.Err() == nil {
			deaf.Report(plainly(err))
		}
		_ = async.Sleep(ctx, pauses.NextBackOff())
	}
}

// subscribe reads the topic from the last press that was heard, for as long as one connection lasts.
func (n *Notifier) subscribe(ctx context.Context, topic *url.URL, opened func()) error {
	since := "all"
	n.within(ctx, func(s *state) {
		if len(s.Presses) > 0 {
			since = s.Presses[len(s.Presses)-1].ID
		}
	})
	reading, hangUp := context.WithCancel(ctx)
	defer hangUp()
	silence := time.AfterFunc(sendTimeout, hangUp)
	defer silence.Stop()
	server := n.Settings
	server.URL = topic.String()
	body, err := request(reading, http.MethodGet, server, url.Values{"since": {since}}, http.Header{}, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewScanner(body); lines.Scan(); {
		var m struct {
			ID, Event, Message string
			Time               int64
		}
		if json.Unmarshal(lines.Bytes(), &m) != nil {
			break
		}
		silence.Reset(silentTopic)
		opened()
		if m.Event == "message" {
			n.obey(ctx, m.ID, m.Message, time.Unix(m.Time, 0))
		}
	}
	return errors.New("the server has ended the subscription to their topic")
}

// obey does what a message asks, unless that has been done, and says so. It is put on record last, since to
// do it again after a crash does no harm.
func (n *Notifier) obey(ctx context.Context, id, body string, at time.Time) {
	action, rest, _ := strings.Cut(body, " ")
	event, pass, _ := strings.Cut(rest, " ")
	isThis := func(p heardPress) bool { return p.ID == id }
	var isHeard, isUsed bool
	n.within(ctx, func(s *state) {
		isHeard = slices.ContainsFunc(s.Presses, isThis)
		isUsed = slices.ContainsFunc(s.Presses, func(p heardPress) bool { return p.Pass == pass })
	})
	heard, answer := heardPress{ID: id}, item{Type: pressType, Title: "That button did not work"}
	switch {
	case isHeard:
		return
	case !n.Links.Admits(action+" "+event, pass):
		answer.Text = "It has expired, or is not this oddcam's."
	case isUsed:
		answer.Title, answer.Text = "That button has been pressed before", "Nothing more was changed."
	default:
		outcome, err := n.press(ctx, steer.Press{Action: action, EventID: event, At: at})
		if err != nil {
			answer.Text = steer.Plainly(err) + "."
		} else {
			answer.Title, answer.Text, heard.Pass = "Done", outcome, pass
		}
	}
	n.within(ctx, func(s *state) {
		if !slices.ContainsFunc(s.Presses, isThis) { // or another process has answered
			s.Presses = appendLatest(s.Presses, heard, pressesKept)
			s.queue(answer)
		}
	})
}

// press tries again while the camera, or NATS, may yet come.
func (n *Notifier) press(ctx context.Context, p steer.Press) (outcome string, err error) {
	for began := time.Now(); ; {
		outcome, err = n.Press(ctx, p)
		if !steer.MayPass(err) || time.Since(began) > pressPatience || async.Sleep(ctx, time.Second) != nil {
			return outcome, err
		}
	}
}

// within has [Notifier.Run] edit the state, unless ctx has ended.
func (n *Notifier) within(ctx context.Context, edit func(*state)) {
	if ctx.Err() != nil { // a press that was cut short is to be heard again
		return
	}
	done := make(chan struct{})
	select {
	case n.errands <- func() { n.keeper.change(ctx, edit); close(done) }:
		<-done
	case <-ctx.Done():
	}
}
