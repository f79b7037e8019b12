// Package wait sleeps under a context.
package wait

import (
	"context"
	"time"
)

// For returns after d, or with the context's error if that ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Until tries something every period, until it succeeds or the context ends.
func Until(ctx context.Context, period time.Duration, try func() error) error {
	for ctx.Err() == nil {
		if try() == nil {
			return nil
		}
		_ = For(ctx, period)
	}
	return ctx.Err()
}
