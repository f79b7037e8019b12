package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/nats-io/nats.go/micro"

	"github.com/oddcam/oddcam/stream/bus"
)

// Prefix starts the subject of every request. It lies outside oddcam.>, so that
// a stream of everything there does not answer in oddcam's place.
const Prefix = "oddcam-control"

// apiVersion is that of the requests, as `nats micro ls` shows it.
const apiVersion = "1.0.0"

// Code returns the HTTP status for an error, which NATS replies use too.
func Code(err error) int {
	switch {
	case errors.Is(err, ErrNotFound), errors.Is(err, bus.ErrNoObject):
		return http.StatusNotFound
	case errors.Is(err, ErrRefused):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func answer[T any](do func(body []byte) (T, error)) micro.HandlerFunc {
	return func(r micro.Request) {
		if reply, err := do(r.Data()); err != nil {
			body, _ := json.Marshal(map[string]string{"error": err.Error()})
			_ = r.Error(strconv.Itoa(Code(err)), http.StatusText(Code(err)), body)
		} else {
			_ = r.RespondJSON(reply)
		}
	}
}

// serveList has no queue group, so that every process answers with its cameras.
func (p *Panel) serveList() (micro.Service, error) {
	return micro.AddService(p.outbox.Conn(), micro.Config{
		Name: "oddcam", Version: apiVersion, Description: "Lists the cameras of one oddcam", QueueGroupDisabled: true,
		Endpoint: &micro.EndpointConfig{Subject: Prefix + ".cameras", Handler: answer(func([]byte) (map[string][]Status, error) {
			return map[string][]Status{"cameras": p.Cameras()}, nil
		})},
	})
}

// serveCamera gives a camera a service of its own, so that a request goes to the
// process that has it.
func (p *Panel) serveCamera(id string) (micro.Service, error) {
	service, err := micro.AddService(p.outbox.Conn(), micro.Config{
		Name: "oddcam-camera", Version: apiVersion, Description: "Steers one camera", Metadata: map[string]string{"camera": id},
	})
	if err != nil {
		return nil, err
	}
	group := service.AddGroup(Prefix + "." + id)
	for name, do := range map[string]func([]byte) (Status, error){
		"status":      func([]byte) (Status, error) { return p.Status(id) },
		"pause":       func([]byte) (Status, error) { return p.Change(id, Change{Paused: new(true)}) },
		"resume":      func([]byte) (Status, error) { return p.Change(id, Change{Paused: new(false)}) },
		"sensitivity": func(body []byte) (Status, error) { return p.requestSensitivity(id, body) },
		"change":      func(body []byte) (Status, error) { return p.requestChange(id, body) },
		"normal":      func(body []byte) (Status, error) { return p.requestMark(id, body) },
	} {
		if err := group.AddEndpoint(name, answer(do)); err != nil {
			return nil, errors.Join(err, service.Stop())
		}
	}
	return service, nil
}

func (p *Panel) requestSensitivity(id string, body []byte) (Status, error) {
	request, err := Decode[struct{ Sensitivity *float64 }](body)
	if err != nil || request.Sensitivity == nil {
		return Status{}, fmt.Errorf(`%w: expected a body such as {"sensitivity": 0.6}`, ErrRefused)
	}
	return p.Change(id, Change{Sensitivity: request.Sensitivity})
}

func (p *Panel) requestChange(id string, body []byte) (Status, error) {
	change, err := Decode[Change](body)
	if err != nil {
		return Status{}, err
	}
	return p.Change(id, change)
}

func (p *Panel) requestMark(id string, body []byte) (Status, error) {
	request, err := Decode[struct {
		EventID string `json:"event_id"`
		Undo    bool
	}](body)
	if err != nil || request.EventID == "" {
		return Status{}, fmt.Errorf(`%w: expected a body such as {"event_id": "…", "undo": false}`, ErrRefused)
	}
	return p.MarkNormal(context.Background(), id, request.EventID, !request.Undo)
}
