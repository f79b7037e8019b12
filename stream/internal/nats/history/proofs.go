package history

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/stream/internal/nats/connect"
	"github.com/oddcam/oddcam/stream/internal/proof"
)

const (
	// proofStream keeps the latest message of each span. Its subjects lie outside oddcam.>, whose
	// subscribers expect only news.
	proofStream, proofPrefix = "ODDCAM-PROOF", "oddcam-proof."
	proofSpans, proofBytes   = 50_000, 16 << 20
)

// Proofs returns when the cameras have been running. It reads no event.
func (h *History) Proofs(ctx context.Context) (*proof.Ledger, error) {
	return &h.timeline.Proofs, h.follow(ctx, proofStream, "", func(_ uint64, data []byte) {
		if span, ok := proof.Decode(data); ok {
			h.timeline.Proofs.Add(span)
		}
	})
}

// StoreProofs is [proof.Prover.Store] on a server. A camera that the server refuses holds up no other.
func StoreProofs(ctx context.Context, js jetstream.JetStream, replicas int, unsent map[string][]proof.Span) error {
	if len(unsent) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*connect.RequestTimeout)
	defer cancel()
	if err := ensureProofStream(ctx, js, replicas); err != nil {
		return err
	}
	var mu sync.Mutex
	var sending errgroup.Group
	sending.SetLimit(32)
	for camera, spans := range maps.Clone(unsent) {
		sending.Go(func() error {
			for _, s := range spans {
				if err := storeJSON(ctx, js, proofPrefix+camera+"."+s.ID, s); err != nil {
					return err
				}
			}
			mu.Lock()
			defer mu.Unlock()
			delete(unsent, camera)
			return nil
		})
	}
	return sending.Wait()
}

func ensureProofStream(ctx context.Context, js jetstream.JetStream, replicas int) error {
	if _, err := js.StreamNameBySubject(ctx, proofPrefix+"*.*"); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	// In an account with little room, the alerts come first.
	if _, err := js.StreamNameBySubject(ctx, connect.AnomalySubject(connect.AnyCamera)); err != nil {
		return err
	}
	_, err := connect.CreateStream(ctx, js, jetstream.StreamConfig{
		Name: proofStream, Description: "when oddcam's cameras were running", Subjects: []string{proofPrefix + "*.*"},
		MaxMsgs: proofSpans, MaxMsgsPerSubject: 1, Replicas: replicas,
	}, proofBytes)
	return err
}

func storeJSON(ctx context.Context, js jetstream.JetStream, subject string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		_, err = connect.Store(ctx, js, &nats.Msg{Subject: subject, Data: data})
	}
	return err
}
