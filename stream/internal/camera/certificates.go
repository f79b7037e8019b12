package camera

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

const certificatesVersion = 1

var errOtherCertificate = errors.New("the camera has another certificate than before, so no password was sent to it")

// certificates remembers which one each of a camera's addresses showed first. Most cameras
// sign their own, so nothing else tells a camera from a stranger at its address.
type certificates struct {
	store.File
	reporter fault.Reporter

	mu     sync.Mutex
	stored storedCertificates
}

type storedCertificates struct {
	Version int `json:"version"`
	// Fingerprints are by host and port. One is empty if an authority vouched for the certificate.
	Fingerprints map[string]string `json:"fingerprints"`
}

func newCertificates(camera string, in store.Store, reporter fault.Reporter) *certificates {
	return &certificates{
		File: store.NewFile(in, "certificates/"+camera+".json", "certificates", reporter), reporter: reporter,
	}
}

// pin returns a source that takes only a certificate which an authority vouches for, or the
// one that it has always had.
func (c *certificates) pin(ctx context.Context, source capture.Source) (capture.Source, error) {
	return source.Pin(ctx, func(address, fingerprint string) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if err := c.load(ctx); err != nil {
			return err
		}
		before, known := c.stored.Fingerprints[address]
		switch {
		case known && fingerprint == before:
			return nil
		case known && fingerprint != "":
			return fmt.Errorf(
				"%s: %w: if it was reset or replaced, accept the new one with `fingerprint: %s` or --camera-fingerprint",
				source, errOtherCertificate, fingerprint)
		case fingerprint != "":
			c.reporter.Info("no authority vouches for the camera's certificate, so it is remembered", "fingerprint", fingerprint)
		}
		c.stored.Fingerprints[address] = fingerprint
		if err := c.WriteJSON(ctx, c.stored); err != nil {
			c.reporter.Warn("the camera's certificate is remembered only until a restart", "error", err)
		}
		return nil
	})
}

// load reads the file, the first time that it is needed.
func (c *certificates) load(ctx context.Context) error {
	if c.stored.Fingerprints != nil {
		return nil
	}
	var found storedCertificates
	err := c.Read(ctx, func(text []byte) error { return store.DecodeJSON(text, certificatesVersion, &found) })
	if err != nil {
		return err
	}
	c.stored = storedCertificates{certificatesVersion, map[string]string{}}
	maps.Copy(c.stored.Fingerprints, found.Fingerprints)
	return nil
}
