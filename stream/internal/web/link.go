package web

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

// linkedMute is how long a link's Mute lasts.
const linkedMute = time.Hour

//go:embed link.html
var linkHTML string

var linkPages = template.Must(template.New("").Funcs(template.FuncMap{"isLasting": alert.IsLasting}).Parse(linkHTML))

var errBadLink = errors.New("this link has expired, or is not whole")

func showPage(w http.ResponseWriter, code int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	_ = linkPages.ExecuteTemplate(w, name, data) // a viewer may leave
}

func showFailure(w http.ResponseWriter, code int, err error) {
	text := strings.TrimPrefix(err.Error(), controls.ErrRefused.Error()+": ")
	showPage(w, code, "failure", strings.ToUpper(text[:1])+text[1:])
}

// refuseLink answers for a link that has been cut short.
func refuseLink(w http.ResponseWriter, _ *http.Request) {
	showFailure(w, http.StatusNotFound, errBadLink)
}

// requireLink admits a request that has a link's pass for its event. Its failures are for people to read.
func (s *Server) requireLink(next endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.guard.links.Admits(r.PathValue("event"), r.PathValue("pass")) {
			showFailure(w, http.StatusForbidden, errBadLink)
			return
		}
		// The pass is the only key, so other sites may use it but must not learn it.
		w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Referrer-Policy", "no-referrer")
		if err := next(w, r); err != nil {
			showFailure(w, steer.Code(err), err)
		}
	}
}

// A linkedEvent is what a link's page shows.
type linkedEvent struct {
	inbox.Event
	Actions []action
	Notes   []string
}

// An action is a button. One that is done undoes itself.
type action struct {
	Name, Label string
	IsDone      bool
}

func (l *linkedEvent) offer(name string, isDone bool, label, undoLabel, note string) {
	if isDone {
		label, l.Notes = undoLabel, append(l.Notes, note)
	}
	l.Actions = append(l.Actions, action{name, label, isDone})
}

func (s *Server) showLinkedEvent(w http.ResponseWriter, r *http.Request) error {
	event, err := s.findWhole(r)
	if err != nil {
		return err
	}
	status, err := s.linked.Status(r.Context(), event.Camera)
	isOwn := func(m controls.Mark) bool { return m.EventID == event.EventID }
	page := linkedEvent{Event: event}
	if err != nil {
		page.Notes = append(page.Notes, "The camera is not answering, so its verdicts and its mute are not known.")
	}
	page.offer("normal", slices.ContainsFunc(status.Normal, isOwn), "This is normal", "Undo “This is normal”",
		"Events like this no longer alert.")
	page.offer("always", slices.ContainsFunc(status.Always, isOwn), "Always tell me", "Undo “Always tell me”",
		"Events like this always alert.")
	if event.IsSmallAnimal() {
		page.offer("animals", status.MuteAnimals, "No more animals", "Tell me of animals again",
			"This camera's small animals are recorded, and notify nobody.")
	}
	if event.Kept {
		page.Notes = append(page.Notes, describeKept(event))
	} else if event.Evidence.Snapshot+event.Evidence.Clip != "" || event.EndedAt.IsZero() {
		page.offer("keep", false, "Keep", "", "")
	}
	page.offer("mute", !status.MutedUntil.IsZero(), "Mute for an hour", "End the mute",
		"Muted until "+status.MutedUntil.In(event.Start().Location()).Format("Monday 15:04 MST")+". "+status.MutedText)
	showPage(w, http.StatusOK, "event", page)
	return nil
}

// describeKept says what there is of an event whose evidence names only what is present.
func describeKept(e inbox.Event) string {
	switch hasPicture, hasClip := e.Evidence.Snapshot != "", e.Evidence.Clip != ""; {
	case e.EndedAt.IsZero():
		return "It is kept. Its clip will be too, when it has ended."
	case hasPicture && hasClip:
		return "It is kept, with its pictures and its clip."
	case hasPicture:
		return "It is kept, with its pictures. It has no clip."
	case hasClip:
		return "It is kept, with its clip. It has no picture."
	}
	return "It is kept, but has no picture and no clip."
}

// keepOnly cannot be undone by a link, which anyone may have been sent.
func (s *Server) keepOnly(ctx context.Context, e inbox.Event, undo bool) error {
	if undo {
		return fmt.Errorf("%w: only oddcam's own page can stop keeping an event", controls.ErrRefused)
	}
	return s.keep(ctx, e, false)
}

// act does what a link may. It takes only a POST, which no preview or scanner sends.
func (s *Server) act(w http.ResponseWriter, r *http.Request) error {
	do := map[string]edit{
		"normal": s.judging(controls.Normal), "always": s.judging(controls.Always), "keep": s.keepOnly,
		"mute": s.mute, "animals": s.muteAnimals,
	}[r.PathValue("action")]
	if do == nil {
		return fmt.Errorf("%w: a link cannot do that", controls.ErrRefused)
	}
	event, err := s.findEvent(r)
	if err != nil {
		return err
	}
	r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
	if err := do(context.WithoutCancel(r.Context()), event, r.FormValue("undo") == "true"); err != nil {
		return err
	}
	w.Header().Set("Location", "./") // a proxy may serve the page under a path
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

func (s *Server) judging(verdict controls.Verdict) edit {
	return func(ctx context.Context, e inbox.Event, undo bool) error {
		_, err := s.linked.Judge(ctx, e.Camera, verdict, steer.Judgement{EventID: e.EventID, Undo: undo})
		return err
	}
}

func (s *Server) mute(ctx context.Context, e inbox.Event, undo bool) error {
	seconds := linkedMute.Seconds()
	if undo {
		seconds = 0
	}
	_, err := s.linked.Change(ctx, e.Camera, controls.Change{MuteSeconds: &seconds, MuteLike: e.EventID})
	return err
}

func (s *Server) muteAnimals(ctx context.Context, e inbox.Event, undo bool) error {
	_, err := s.linked.Change(ctx, e.Camera, controls.Change{Values: controls.Values{MuteAnimals: new(!undo)}})
	return err
}
