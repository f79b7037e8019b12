// Package retry waits and tries again, under a context.
package retry

import (
	"context"
	"time"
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

// Until calls try until it succeeds or the context ends. The pause after a failure
// starts at a tenth of longest, and doubles up to longest.
func Until(ctx context.Context, longest time.Duration, try func() error) error {
	for pause := longest / 10; ctx.Err() == nil; pause = min(2*pause, longest) {
		if try() == nil {
			return nil
		}
		_ = Sleep(ctx, pause)
	}
	return ctx.Err()
}
