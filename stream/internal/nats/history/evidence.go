package history

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/connect"
)

// EvidenceBucket is the Object Store bucket that evidence goes to.
const EvidenceBucket = "ODDCAM_EVIDENCE"

// These have room of their own, so that neither can push out an alert's evidence. No site's
// bucket has a hyphen at that place.
const shelfBucket, exampleBucket = EvidenceBucket + "-SHELF", EvidenceBucket + "-EXAMPLES"

const fetchTimeout = 15 * time.Second

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// BucketOf returns the bucket that a site has to itself on its hub, or [EvidenceBucket] for no site.
func BucketOf(site string) string {
	if site == "" {
		return EvidenceBucket
	}
	return EvidenceBucket + "_" + notInName.ReplaceAllString(site, "_")
}

// ErrNoObject means that an object was never stored, or has outlived its retention.
var ErrNoObject = errors.New("no such evidence: it may have expired")

// Fetch returns an object that a message has named.
func Fetch(ctx context.Context, js jetstream.JetStream, bucket, name string) ([]byte, error) {
	if name == "" || !strings.HasPrefix(bucket, EvidenceBucket) { // a message must not lead to other files
		return nil, ErrNoObject
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var data []byte
	store, err := js.ObjectStore(ctx, bucket)
	if err == nil {
		data, err = store.GetBytes(ctx, name)
	}
	if isAbsence(err) {
		return nil, ErrNoObject
	}
	return data, err
}

// Fetch is the function of that name, which also looks among the copies that have been read.
func (h *History) Fetch(ctx context.Context, bucket, name string) ([]byte, error) {
	data, err := Fetch(ctx, h.js, bucket, name)
	for _, c := range h.copiesOf(name) {
		if err != nil {
			data, err = h.fetchCopied(ctx, c.Place, name)
		}
	}
	return data, err
}

func (h *History) copiesOf(name string) []*inbox.Copy {
	return h.timeline.Copies(func(c *inbox.Copy) bool {
		return name != "" && slices.ContainsFunc(parts(&c.Evidence, new(alert.Attachments)), func(p part) bool {
			return *p.name == name
		})
	})
}

// Load returns the evidence that has not expired, and the errors that have cost it any of that.
func (h *History) Load(ctx context.Context, names alert.Evidence) (attached alert.Attachments, failure error) {
	for _, p := range parts(&names, &attached) {
		if data, err := h.Fetch(ctx, names.Bucket, *p.name); err == nil {
			*p.data = data
		} else if !errors.Is(err, ErrNoObject) {
			failure = errors.Join(failure, fmt.Errorf("%s: %w", *p.name, err))
		}
	}
	return attached, failure
}

// Present returns the names of those objects that have not expired.
func (h *History) Present(ctx context.Context, names alert.Evidence) (alert.Evidence, error) {
	var bucket *connect.Bucket
	opening := error(jetstream.ErrBucketNotFound)
	if strings.HasPrefix(names.Bucket, EvidenceBucket) {
		bucket, opening = connect.FindBucket(ctx, h.js, names.Bucket)
	}
	for _, p := range parts(&names, new(alert.Attachments)) {
		err := opening
		if *p.name == "" || len(h.copiesOf(*p.name)) > 0 {
			continue
		} else if err == nil {
			_, err = bucket.Info(ctx, *p.name)
		}
		if isAbsence(err) {
			*p.name = ""
		} else if err != nil {
			return names, err
		}
	}
	return names, nil
}

func isAbsence(err error) bool {
	return errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrBucketNotFound)
}

// AddExample stores the one that is attached to a message, where it outlasts the event's pictures.
func (h *History) AddExample(ctx context.Context, m alert.Message) error {
	h.changing.Lock()
	defer h.changing.Unlock()
	if err := h.readShelf(ctx); err != nil || h.timeline.IsDeleted(m.Anomaly.EventID) {
		return err
	}
	w := NewWriter(h.js, exampleBucket, h.Retention.quarter(), connect.Replicated)
	w.config.TTL = 0
	_, err := w.ensure(ctx, folder(m.Camera(), m.Anomaly.EventID)+"example", m.Attached.Example)
	return err
}

// Example returns what a camera needs to learn from a verdict on an event.
func (h *History) Example(ctx context.Context, e inbox.Event) ([]byte, error) {
	example, err := h.Fetch(ctx, e.Evidence.Bucket, e.Evidence.Example)
	if errors.Is(err, ErrNoObject) {
		return h.Fetch(ctx, exampleBucket, folder(e.Camera, e.EventID)+"example")
	}
	return example, err
}

func folder(camera, eventID string) string { return camera + "/" + eventID + "/" }

// WithoutEvidence returns the message with no evidence, named or attached.
func WithoutEvidence(m alert.Message) alert.Message { return naming(m, alert.Evidence{}) }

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

func (p part) nameIn(a *alert.Anomaly) string {
	return folder(a.Camera, a.EventID) + fmt.Sprintf(p.pattern, crc32.ChecksumIEEE(*p.data))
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
