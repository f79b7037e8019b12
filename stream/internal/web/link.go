package web

import (
	"context"
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/steer"
)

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
	showPage(w, code, "failure", steer.Plainly(err))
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

// offer adds a button, which is done if there is an effect to tell of.
func (l *linkedEvent) offer(name, label, undoLabel, effect string) {
	if effect != "" {
		label, l.Notes = undoLabel, append(l.Notes, effect)
	}
	l.Actions = append(l.Actions, action{name, label, effect != ""})
}

func (s *Server) showLinkedEvent(w http.ResponseWriter, r *http.Request) error {
	event, err := s.findWhole(r)
	if err != nil {
		return err
	}
	page := linkedEvent{Event: event}
	status, err := s.backend.Buttons.Cameras.Status(r.Context(), event.Camera)
	if err != nil {
		page.Notes = append(page.Notes, "The camera is not answering, so its verdicts and its mute are not known.")
	}
	isArmed := gravity.IsArmed(event.Anomaly) // no verdict changes what arming does
	if effect := status.Effect(controls.Normal, event.EventID); !isArmed || effect != "" {
		page.offer("normal", "This is normal", "Undo “This is normal”", effect)
	}
	if !isArmed {
		page.offer("always", "Always tell me", "Undo “Always tell me”", status.Effect(controls.Always, event.EventID))
	}
	if event.IsSmallAnimal() {
		effect := map[bool]string{true: steer.AnimalsMuted}[status.MuteAnimals]
		page.offer("animals", "No more animals", "Tell me of animals again", effect)
	}
	if event.Kept {
		page.Notes = append(page.Notes, describeKept(event))
	} else if event.Evidence.Snapshot+event.Evidence.Clip != "" || event.EndedAt.IsZero() {
		page.offer("keep", "Keep", "", "")
	}
	page.offer("mute", "Mute for an hour", "End the mute", status.DescribeMute(event.Start().Location()))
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

// act does what a link may. It takes only a POST, which no preview or scanner sends.
func (s *Server) act(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
	press := steer.Press{
		Action: r.PathValue("action"), EventID: r.PathValue("event"), Undo: r.FormValue("undo") == "true", At: time.Now(),
	}
	if _, err := s.backend.Buttons.Press(context.WithoutCancel(r.Context()), press); err != nil {
		return err
	}
	w.Header().Set("Location", "./") // a proxy may serve the page under a path
	w.WriteHeader(http.StatusSeeOther)
	return nil
}
