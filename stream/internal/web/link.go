package web

import (
	"html/template"
	"net/http"

	"github.com/oddcam/oddcam/stream/alert"
)

var eventPage = template.Must(template.New("").Funcs(template.FuncMap{"isLasting": alert.IsLasting}).Parse(
	`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Camera}}: {{.Reason.Text}}</title>
<link rel="stylesheet" href="../../../base.css">
<link rel="icon" href="../../../icon.svg">
<main class="linked">
<h1>{{.Camera}}</h1>
<p>{{.Reason.Text}}{{range .Zones}} · {{.}}{{end}}</p>
<p class="hint">{{.StartedAt.Local.Format "Monday 2 January, 15:04:05 MST"}}</p>
{{if and (isLasting .Reason.Kind) .Evidence.Usual .Evidence.Snapshot}}
<h2>Before</h2>
<img src="usual" alt="The place before the change">
<h2>After</h2>
<img src="snapshot" alt="The place after the change">
{{else if .Evidence.Snapshot}}<img src="snapshot" alt="The moment that stood out most">{{end}}
{{if .Evidence.Clip}}<video src="clip" controls muted playsinline></video>
{{else if .EndedAt.IsZero}}<p class="hint">It is still going on. Reload for its clip.</p>{{end}}
</main>
</html>
`))

// requireLink admits a request that has a link's pass for its event.
func (s *Server) requireLink(next endpoint) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		if !s.guard.links.Admits(r.PathValue("event"), r.PathValue("pass")) {
			fail(w, http.StatusForbidden, "this link has expired, or is not whole")
			return nil
		}
		// The pass is the only key, so other sites may show the pictures but must not learn it.
		w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
		w.Header().Set("Referrer-Policy", "no-referrer")
		return next(w, r)
	}
}

func (s *Server) showLinkedEvent(w http.ResponseWriter, r *http.Request) error {
	event, err := s.findEvent(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = eventPage.Execute(w, event) // a viewer may leave
	return nil
}
