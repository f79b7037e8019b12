package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/onvif"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/notify"
)

const (
	longestRequest = 16 << 10
	// The page has room for so many.
	mostCameras, mostNotifiers = 64, 16
	findingTime                = 3 * time.Second
)

// ServeHTTP answers a request under /api/setup. A change is answered with all that is then set up.
func (d *Desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, longestRequest)
	routes := http.NewServeMux()
	routes.Handle("GET /api/setup", d.listing(func(*http.Request) error { return nil }))
	routes.Handle("PUT /api/setup/cameras/{name}", d.listing(d.putCamera))
	routes.Handle("PUT /api/setup/notifiers/{name}", d.listing(d.putNotifier))
	routes.Handle("DELETE /api/setup/cameras/{name}", d.listing(d.removeCamera))
	routes.Handle("DELETE /api/setup/notifiers/{name}", d.listing(d.removeNotifier))
	routes.HandleFunc("POST /api/setup/find", func(w http.ResponseWriter, r *http.Request) {
		devices, err := onvif.Find(r.Context(), d.Probe, findingTime)
		answer(w, map[string]any{"devices": append([]string{}, devices...)}, err)
	})
	routes.ServeHTTP(w, r)
}

func answer(w http.ResponseWriter, reply any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		reply = map[string]string{"error": err.Error()}
	}
	_ = json.NewEncoder(w).Encode(reply) // a viewer may leave
}

func decode(r *http.Request, request any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(request)
}

// A shown camera or notifier has no secret.
type shown struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
	// GivenBy is empty for one that the page can change.
	GivenBy     string   `json:"given_by,omitempty"`
	Server      string   `json:"server"`
	Username    string   `json:"username,omitempty"`
	HasPassword bool     `json:"has_password,omitempty"`
	From        string   `json:"from,omitempty"`
	To          []string `json:"to,omitempty"`
}

func (d *Desk) listing(first func(*http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := first(r)
		answer(w, d.list(), err)
	}
}

func (d *Desk) list() map[string][]shown {
	d.mu.Lock()
	defer d.mu.Unlock()
	cameras, notifiers, own := []shown{}, []shown{}, d.given.own(d.stored)
	for id, c := range d.given.Cameras {
		cameras = append(cameras, shown{Name: id, GivenBy: d.given.By, Server: c.Source.String()})
	}
	for id, c := range own.Cameras {
		cameras = append(cameras, shown{Name: id, Server: serverOf(c.Source), Username: c.Username,
			HasPassword: c.Password != ""})
	}
	for _, n := range d.given.Notifiers {
		notifiers = append(notifiers, shown{Name: n.String(), Type: n.Type, GivenBy: cmp.Or(d.given.By, "the command line")})
	}
	for name, n := range own.Notifiers {
		notifiers = append(notifiers, shown{name, n.Type, "", serverOf(n.URL), n.Username, n.Password != "", n.From, n.To})
	}
	byName := func(a, b shown) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(cameras, byName)
	slices.SortFunc(notifiers, byName)
	return map[string][]shown{"cameras": cameras, "notifiers": notifiers}
}

func (d *Desk) putCamera(r *http.Request) error {
	id, request := r.PathValue("name"), cameraRequest{}
	if err := errors.Join(alert.CheckCamera(id), decode(r, &request)); err != nil {
		return err
	}
	return d.change(func(s stored) (err error) {
		if _, isGiven := d.given.Cameras[id]; isGiven {
			return fmt.Errorf("%s comes from %s, so change it there", id, d.given.By)
		}
		s.Cameras[id], err = request.over(r.Context(), d.given.own(s).Cameras[id])
		if len(s.Cameras) > mostCameras {
			return fmt.Errorf("the page sets up at most %d cameras: use a config file", mostCameras)
		}
		return err
	})
}

func (d *Desk) putNotifier(r *http.Request) error {
	name, request := r.PathValue("name"), notifierRequest{}
	if err := decode(r, &request); err != nil {
		return err
	}
	return d.change(func(s stored) (err error) {
		if slices.ContainsFunc(d.given.Notifiers, func(n notify.Notifier) bool { return n.String() == name }) {
			return fmt.Errorf("%s was not set up on the page, so it cannot be changed here", name)
		}
		before, isThere := d.given.own(s).Notifiers[name]
		if !isThere {
			before.Name = name
		}
		s.Notifiers[name], err = request.over(before)
		if len(s.Notifiers) > mostNotifiers {
			return fmt.Errorf("the page sets up at most %d notifiers: use a config file", mostNotifiers)
		}
		return err
	})
}

func (d *Desk) removeCamera(r *http.Request) error {
	return d.change(func(s stored) error { return remove(s.Cameras, d.given.own(s).Cameras, r.PathValue("name")) })
}

func (d *Desk) removeNotifier(r *http.Request) error {
	return d.change(func(s stored) error { return remove(s.Notifiers, d.given.own(s).Notifiers, r.PathValue("name")) })
}

func remove[T any](all, inForce map[string]T, name string) error {
	if _, isThere := inForce[name]; !isThere {
		return fmt.Errorf("%.100q was not set up on the page", name)
	}
	delete(all, name)
	return nil
}
