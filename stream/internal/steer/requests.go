package steer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

// prefix starts the subject of every request. It lies outside oddcam.>, so that
// a stream of everything there does not answer in oddcam's place.
const prefix = "oddcam-control"

// apiVersion is that of the requests, as `nats micro ls` shows it.
const apiVersion = "1.0.0"

// changeTimeout bounds the work on a request.
const changeTimeout = 15 * time.Second

// A handler's reply is sent as JSON, unless it is bytes already.
type handler func(ctx context.Context, body []byte) (any, error)

func (h handler) Handle(r micro.Request) {
	ctx, cancel := context.WithTimeout(context.Background(), changeTimeout)
	defer cancel()
	reply, err := h(ctx, r.Data())
	if err != nil {
		body, _ := json.Marshal(failure{Text: err.Error()})
		_ = r.Error(strconv.Itoa(Code(err)), http.StatusText(Code(err)), body)
	} else if data, ok := reply.([]byte); ok {
		_ = r.Respond(data)
	} else {
		_ = r.RespondJSON(reply)
	}
}

// A failure is the body of a reply that reports an error.
type failure struct {
	Text string `json:"error"`
	code int
}

func (f failure) Error() string { return f.Text }

// A listing is the reply to a request for the cameras.
type listing struct {
	Cameras []camera.Status `json:"cameras"`
}

// A Server answers requests for a process's cameras, on each server that subscribers use.
type Server struct {
	conns    []*nats.Conn
	cameras  Cameras
	reporter fault.Reporter
	// Close stops listing the cameras.
	Close func()
}

// Serve starts to answer requests for the list of cameras.
func Serve(conns []*nats.Conn, cameras Cameras, reporter fault.Reporter) (s *Server, err error) {
	s = &Server{conns: conns, cameras: cameras, reporter: reporter}
	s.Close, err = s.serve(micro.Config{Name: "oddcam", Description: "Lists the cameras of one oddcam"},
		prefix, map[string]handler{
			"cameras": func(ctx context.Context, _ []byte) (any, error) { return listing{cameras.List(ctx)}, nil },
		})
	return s, err
}

// AddCamera gives a camera a service of its own, so that a request goes to the process that has it.
func (s *Server) AddCamera(id string) (remove func()) {
	change := func(c controls.Change) handler {
		return func(ctx context.Context, _ []byte) (any, error) {
			return s.cameras.Change(ctx, id, c)
		}
	}
	config := micro.Config{
		Name: "oddcam-camera", Description: "Steers one camera", Metadata: map[string]string{"camera": id},
	}
	remove, err := s.serve(config, prefix+"."+id, map[string]handler{
		"status": func(ctx context.Context, _ []byte) (any, error) { return s.cameras.Status(ctx, id) },
		"habits": func(ctx context.Context, _ []byte) (any, error) { return s.cameras.Habits(ctx, id) },
		"picture": func(ctx context.Context, view []byte) (any, error) {
			return s.cameras.Picture(ctx, id, cmp.Or(string(view), "live"))
		},
		"pause":       change(controls.Change{Values: controls.Values{Paused: new(true)}}),
		"resume":      change(controls.Change{Values: controls.Values{Paused: new(false)}}),
		"arm":         change(controls.Change{Values: controls.Values{Armed: new(true)}}),
		"disarm":      change(controls.Change{Values: controls.Values{Armed: new(false)}}),
		"away":        change(controls.Change{Away: new(true)}),
		"sensitivity": func(ctx context.Context, body []byte) (any, error) { return s.requestSensitivity(ctx, id, body) },
		"change":      func(ctx context.Context, body []byte) (any, error) { return s.requestChange(ctx, id, body) },
		"normal":      s.judging(id, controls.Normal),
		"always":      s.judging(id, controls.Always),
	})
	if err != nil {
		s.reporter.Error("the camera cannot be steered over NATS", "camera", id, "error", err)
	}
	return remove
}

// serve uses no queue group. Every process must list its cameras, and a worker that hangs
// must not swallow requests for a camera that has moved on. Stop is never nil.
func (s *Server) serve(config micro.Config, group string, handlers map[string]handler) (stop func(), _ error) {
	var services []micro.Service
	stop = func() {
		for _, service := range services {
			_ = service.Stop()
		}
	}
	config.Version, config.QueueGroupDisabled = apiVersion, true
	for _, conn := range s.conns {
		service, err := micro.AddService(conn, config)
		if err != nil {
			return stop, err
		}
		services = append(services, service)
		for name, h := range handlers {
			if err := service.AddGroup(group).AddEndpoint(name, h); err != nil {
				return stop, err
			}
		}
	}
	return stop, nil
}

func (s *Server) requestSensitivity(ctx context.Context, id string, body []byte) (camera.Status, error) {
	request, err := Decode[struct{ Sensitivity *float64 }](body)
	if err != nil || request.Sensitivity == nil {
		return camera.Status{}, fmt.Errorf(`%w: expected a body such as {"sensitivity": 0.6}`, controls.ErrRefused)
	}
	return s.cameras.Change(ctx, id, controls.Change{Values: controls.Values{Sensitivity: request.Sensitivity}})
}

func (s *Server) requestChange(ctx context.Context, id string, body []byte) (camera.Status, error) {
	change, err := Decode[controls.Change](body)
	if err != nil {
		return camera.Status{}, err
	}
	return s.cameras.Change(ctx, id, change)
}

func (s *Server) judging(id string, verdict controls.Verdict) handler {
	return func(ctx context.Context, body []byte) (any, error) {
		judgement, err := Decode[Judgement](body)
		if err != nil || judgement.EventID == "" {
			return nil, fmt.Errorf(`%w: expected a body such as {"event_id": "…", "undo": false}`, controls.ErrRefused)
		}
		return s.cameras.Judge(ctx, id, verdict, judgement)
	}
}
