package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

const beatPeriod, beatTimeout = time.Minute, 10 * time.Second

// keepBeating requests the heartbeat's URL while cameras are judged and alerts can leave. So whoever
// listens there can tell of what oddcam cannot, such as its own death.
func (s *Service) keepBeating(isJudging func(context.Context) bool) {
	if s.settings.Heartbeat == "" {
		return
	}
	failure := s.reporter.Track(fault.Kind{Began: "the heartbeat is not taken", Ended: "the heartbeat is taken again"})
	s.background(func(ctx context.Context) {
		for async.Sleep(ctx, 2*time.Second) == nil {
			if !isJudging(ctx) || !s.alertsCanLeave() {
				continue
			}
			next := time.Now().Add(beatPeriod - 2*time.Second)
			if err := requestBeat(ctx, s.settings.Heartbeat); ctx.Err() == nil {
				failure.Report(err)
			}
			_ = async.Sleep(ctx, time.Until(next))
		}
	})
}

func (s *Service) alertsCanLeave() bool {
	blocks := func(f fault.Fault) bool { return f.Blocking || f.Notifier != "" }
	return s.broker.Reachable() == nil && !slices.ContainsFunc(s.reporter.Present(), blocks)
}

// requestBeat keeps the URL, which is a secret, out of its errors.
func requestBeat(ctx context.Context, location string) error {
	ctx, cancel := context.WithTimeout(ctx, beatTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return errors.New("its URL is not valid")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %d %s", request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
