package async

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Sleep returns after d, or with the context's error if the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Pauses gives the waits between attempts that fail. They double from first to longest.
func Pauses(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2}
}

// Retry calls try until it succeeds or the context ends. Its [Pauses] start at a tenth of longest.
func Retry(ctx context.Context, longest time.Duration, try func() error) error {
	pauses := Pauses(longest/10, longest)
	for ctx.Err() == nil {
		if try() == nil {
			return nil
		}
		_ = Sleep(ctx, pauses.NextBackOff())
	}
	return ctx.Err()
}
