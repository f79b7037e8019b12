package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

// health answers anyone, but names the cameras only to those who are let in.
func (s *Server) health(w http.ResponseWriter, r *http.Request) error {
	if !s.sessions.admits(r) {
		return writeJSON(w, struct{}{})
	}
	states := map[string]string{}
	for _, status := range s.backend.Local.List(r.Context()) {
		states[status.Camera] = status.State
	}
	return writeJSON(w, map[string]any{"cameras": states})
}

// readinessReply is the body of /readyz. Its faults may name cameras, so they are only for
// those who are let in.
type readinessReply struct {
	Ready  bool          `json:"ready"`
	Error  string        `json:"error,omitempty"`
	Faults []fault.Fault `json:"faults,omitempty"`
}

// readiness says whether an anomaly now would reach subscribers, and lists all that is wrong.
func (s *Server) readiness(w http.ResponseWriter, r *http.Request) error {
	faults := append(s.faults(), s.cameraFaults(r.Context())...)
	reply := readinessReply{Ready: true}
	admitted := s.sessions.admits(r)
	if admitted {
		reply.Faults = faults
	}
	if i := slices.IndexFunc(faults, func(f fault.Fault) bool { return f.Blocking }); i >= 0 {
		reply.Ready, reply.Error = false, faults[i].Summary
		if admitted {
			reply.Error += ": " + faults[i].Cause
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	return writeJSON(w, reply)
}

// faults returns what is wrong with the process, beside its cameras' states.
func (s *Server) faults() []fault.Fault {
	faults := []fault.Fault{}
	if err := s.backend.Broker.Reachable(); err != nil {
		faults = append(faults, fault.Fault{Summary: "NATS is not connected", Cause: err.Error(), Blocking: true})
	}
	if worker := s.backend.Worker; worker != nil && !worker.Leased() {
		lost := fault.Fault{Summary: "the worker holds no lease", Cause: "it is joining the fleet", Blocking: true}
		if err := worker.Outage(); err != nil {
			lost.Cause = err.Error()
		}
		faults = append(faults, lost)
	}
	return append(faults, s.backend.Reporter.Present()...)
}

// cameraFaults names the cameras that are not being judged. A worker with none that is, is
// still ready to take another.
func (s *Server) cameraFaults(ctx context.Context) (faults []fault.Fault) {
	statuses := s.backend.Local.List(ctx)
	cause := "there are no cameras"
	for _, status := range statuses {
		state := status.State
		if status.IsJudged() && status.Unsteady {
			state = "unsteady"
		} else if status.IsJudged() {
			continue
		}
		if status.Paused && status.Detail != "" {
			state += " and offline"
		}
		faults = append(faults, fault.Fault{Camera: status.Camera, Summary: "the camera is " + state, Cause: status.Detail})
		cause = fmt.Sprintf("%s is %s", status.Camera, state)
		if status.Detail != "" {
			cause += ": " + status.Detail
		}
	}
	anyFlows := slices.ContainsFunc(statuses, func(s camera.Status) bool { return s.Flowing })
	if s.backend.Worker == nil && !s.backend.NoCameras && !anyFlows {
		faults = append(faults, fault.Fault{Summary: "no camera is sending frames", Cause: cause, Blocking: true})
	}
	return faults
}
