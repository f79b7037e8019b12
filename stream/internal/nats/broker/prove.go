package broker

import (
	"context"
	"sync"
	"time"

	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/nats/proof"
)

// Prove runs a copy of a prover for each server that keeps a history, until ctx ends.
func (b *Broker) Prove(ctx context.Context, model proof.Prover) {
	var proving sync.WaitGroup
	for i, js := range b.stores {
		failure := b.options.Reporter.Track(fault.Kind{
			Began: "proof of watching cannot be stored, so the cameras will seem stopped",
			Ended: "proof of watching is stored again",
		})
		p, stored := model, time.Now()
		p.JetStream, p.Replicas = js, max(b.Replicas, 1)
		p.Report = func(err error) {
			if i == 0 {
				b.Suspect(err)
			}
			if err == nil {
				stored = time.Now()
			}
			if err == nil || time.Since(stored) > time.Minute { // a shorter outage leaves no gap
				failure.Report(err)
			}
		}
		proving.Go(func() { p.Run(ctx) })
	}
	proving.Wait()
}

// Suspect is told how a write to the history's server went. An embedded one is repaired if need be.
func (b *Broker) Suspect(err error) { b.suspect(err) }
