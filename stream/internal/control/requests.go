package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/micro"

	"github.com/oddcam/oddcam/stream/bus"
)

// prefix starts the subject of every request. It lies outside oddcam.>, so that
// a stream of everything there does not answer in oddcam's place.
const prefix = "oddcam-control"

// apiVersion is that of the requests, as `nats micro ls` shows it.
const apiVersion = "1.0.0"

// changeTimeout bounds the work on a request.
const changeTimeout = 15 * time.Second

// Code returns the HTTP status for an error, which NATS replies use too.
func Code(err error) int {
	if relayed, ok := errors.AsType[failure](err); ok {
		return relayed.code
	}
	switch {
	case errors.Is(err, errNoAnswer):
		return http.StatusServiceUnavailable
	case errors.Is(err, ErrNotFound), errors.Is(err, bus.ErrNoObject):
		return http.StatusNotFound
	case errors.Is(err, ErrRefused):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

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
	Cameras []Status `json:"cameras"`
}

// services are one service, on each server that subscribers use.
type services []micro.Service

// serve uses no queue group. Every process must list its cameras, and a worker
// that hangs must not swallow requests for a camera that has moved on.
func (p *Panel) serve(config micro.Config, group string, handlers map[string]handler) (all services, err error) {
	defer func() {
		if err != nil {
			all.stop()
		}
	}()
	config.Version, config.QueueGroupDisabled = apiVersion, true
	for _, conn := range p.archive.Conns() {
		service, err := micro.AddService(conn, config)
		if err != nil {
			return all, err
		}
		all = append(all, service)
		for name, h := range handlers {
			if err := service.AddGroup(group).AddEndpoint(name, h); err != nil {
				return all, err
			}
		}
	}
	return all, nil
}

func (all services) stop() {
	for _, service := range all {
		_ = service.Stop()
	}
}

func (p *Panel) serveList() (services, error) {
	return p.serve(micro.Config{Name: "oddcam", Description: "Lists the cameras of one oddcam"}, prefix, map[string]handler{
		"cameras": func(ctx context.Context, _ []byte) (any, error) { return listing{p.Cameras(ctx)}, nil },
	})
}

// serveCamera gives a camera a service of its own, so that a request goes to the
// process that has it.
func (p *Panel) serveCamera(id string) (services, error) {
	config := micro.Config{Name: "oddcam-camera", Description: "Steers one camera", Metadata: map[string]string{"camera": id}}
	return p.serve(config, prefix+"."+id, map[string]handler{
		"status": func(ctx context.Context, _ []byte) (any, error) { return p.Status(ctx, id) },
		"habits": func(ctx context.Context, _ []byte) (any, error) { return p.Habits(ctx, id) },
		"picture": func(ctx context.Context, view []byte) (any, error) {
			return p.Picture(ctx, id, cmp.Or(string(view), "live"))
		},
		"pause":       func(ctx context.Context, _ []byte) (any, error) { return p.Change(ctx, id, Change{Paused: new(true)}) },
		"resume":      func(ctx context.Context, _ []byte) (any, error) { return p.Change(ctx, id, Change{Paused: new(false)}) },
		"sensitivity": func(ctx context.Context, body []byte) (any, error) { return p.requestSensitivity(ctx, id, body) },
		"change":      func(ctx context.Context, body []byte) (any, error) { return p.requestChange(ctx, id, body) },
		"normal":      func(ctx context.Context, body []byte) (any, error) { return p.requestMark(ctx, id, body) },
	})
}

// A markRequest is the body of a request to mark an event normal.
type markRequest struct {
	EventID string `json:"event_id"`
	Undo    bool   `json:"undo"`
}

func (p *Panel) requestSensitivity(ctx context.Context, id string, body []byte) (Status, error) {
	request, err := Decode[struct{ Sensitivity *float64 }](body)
	if err != nil || request.Sensitivity == nil {
		return Status{}, fmt.Errorf(`%w: expected a body such as {"sensitivity": 0.6}`, ErrRefused)
	}
	return p.Change(ctx, id, Change{Sensitivity: request.Sensitivity})
}

func (p *Panel) requestChange(ctx context.Context, id string, body []byte) (Status, error) {
	change, err := Decode[Change](body)
	if err != nil {
		return Status{}, err
	}
	return p.Change(ctx, id, change)
}

func (p *Panel) requestMark(ctx context.Context, id string, body []byte) (Status, error) {
	request, err := Decode[markRequest](body)
	if err != nil || request.EventID == "" {
		return Status{}, fmt.Errorf(`%w: expected a body such as {"event_id": "…", "undo": false}`, ErrRefused)
	}
	return p.MarkNormal(ctx, id, request.EventID, !request.Undo)
}
