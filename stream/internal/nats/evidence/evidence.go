// Package evidence keeps events' snapshots, clips and examples in a NATS Object Store.
package evidence

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
)

// Bucket is the Object Store bucket that evidence goes to.
const Bucket = "ODDCAM_EVIDENCE"

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// BucketOf returns the bucket that a site has to itself on its hub, or [Bucket] for no site.
func BucketOf(site string) string {
	if site == "" {
		return Bucket
	}
	return Bucket + "_" + notInName.ReplaceAllString(site, "_")
}

const fetchTimeout = 15 * time.Second

// ErrNoObject means that an object was never stored, or has outlived its retention.
var ErrNoObject = errors.New("no such evidence: it may have expired")

// Fetch returns an object that a message has named.
func Fetch(ctx context.Context, js jetstream.JetStream, bucket, name string) ([]byte, error) {
	if name == "" || !strings.HasPrefix(bucket, Bucket) { // a message must not lead to other files
		return nil, ErrNoObject
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var data []byte
	store, err := js.ObjectStore(ctx, bucket)
	if err == nil {
		data, err = store.GetBytes(ctx, name)
	}
	if errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
		return nil, ErrNoObject
	}
	return data, err
}

// Load undoes [Writer.Store]: it returns the message with its evidence attached, not
// named, so that another server can store it. What cannot be fetched is left out.
func Load(ctx context.Context, js jetstream.JetStream, m alert.Message) alert.Message {
	if m.Anomaly == nil {
		return m
	}
	names := m.Anomaly.Evidence
	m = Without(m)
	for _, p := range parts(&names, &m.Attached) {
		*p.data, _ = Fetch(ctx, js, names.Bucket, *p.name)
	}
	return m
}

// Present returns the names of those objects that have not expired.
func Present(ctx context.Context, js jetstream.JetStream, names alert.Evidence) (alert.Evidence, error) {
	if !strings.HasPrefix(names.Bucket, Bucket) {
		return alert.Evidence{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	store, err := js.ObjectStore(ctx, names.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return alert.Evidence{}, nil
	} else if err != nil {
		return names, err
	}
	for _, p := range parts(&names, new(alert.Attachments)) {
		if *p.name == "" {
			continue
		}
		if _, err := store.GetInfo(ctx, *p.name); errors.Is(err, jetstream.ErrObjectNotFound) {
			*p.name = ""
		} else if err != nil {
			return names, err
		}
	}
	return names, nil
}

// Covers reports whether all that is named is attached.
func Covers(attached alert.Attachments, names alert.Evidence) bool {
	return !slices.ContainsFunc(parts(&names, &attached), func(p part) bool { return *p.name != "" && len(*p.data) == 0 })
}

// Without returns the message with no evidence, named or attached.
func Without(m alert.Message) alert.Message { return naming(m, alert.Evidence{}) }

// naming returns the message with the given names in place of its own evidence.
func naming(m alert.Message, names alert.Evidence) alert.Message {
	m.Attached = alert.Attachments{}
	if m.Anomaly != nil {
		m.Anomaly = new(*m.Anomaly)
		m.Anomaly.Evidence = names
	}
	return m
}

// A part is one kind of evidence, by name and by content.
type part struct {
	name *string
	data *[]byte
	// pattern makes the last element of the name from a checksum of the content.
	pattern string
}

// parts lists the snapshot last, so that making room for the others cannot remove it.
func parts(names *alert.Evidence, attached *alert.Attachments) []part {
	return []part{
		{&names.Example, &attached.Example, "example-%08x"},
		{&names.Clip, &attached.Clip, "clip-%08x.mp4"},
		{&names.Still, &attached.Still, "still-%08x.jpg"},
		{&names.Usual, &attached.Usual, "usual-%08x.jpg"},
		{&names.Crop, &attached.Crop, "crop-%08x.jpg"},
		{&names.Snapshot, &attached.Snapshot, "snapshot-%08x.jpg"},
	}
}
