package service

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/internal/async"
	"github.com/oddcam/oddcam/stream/internal/fault"
)

// A download is tried again after a pause that doubles, within these bounds.
const soonestFetch, latestFetch = time.Minute, time.Hour

// startNetwork has the network fetched while the cameras watch, and its faults told.
func (s *Service) startNetwork() {
	n := s.settings.Network
	if n == nil {
		return
	}
	n.Report = s.reporter.Track(fault.Kind{
		Began: "the network fails, so the cameras watch with pixels alone and name nothing", Ended: "the network works again",
	}).Report
	missing := s.reporter.Track(fault.Kind{
		Began: "the network has not been downloaded, so the cameras watch with pixels alone and name nothing: " +
			"it will be tried again (see --network)",
		Ended: "the network has been downloaded",
	})
	ctx, stop := context.WithCancel(context.Background())
	var fetching sync.WaitGroup
	fetching.Go(func() {
		var first error // which stands for the later ones, so that the log has it once
		for pauses := async.Pauses(soonestFetch, latestFetch); ; {
			err := n.Fetch(ctx)
			if ctx.Err() != nil {
				return
			} else if err == nil {
				missing.Report(nil)
				return
			}
			first = cmp.Or(first, err)
			missing.Report(first)
			_ = async.Sleep(ctx, pauses.NextBackOff())
		}
	})
	s.closers = append(s.closers, n.Close, fetching.Wait, stop)
}
