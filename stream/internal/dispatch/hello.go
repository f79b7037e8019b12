package dispatch

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/internal/camera"
)

// A hello is of at most greetedCameras, and waits helloPatience for their first pictures.
const greetedCameras, helloPatience = 10, 30 * time.Second

// greet shows a person that a new destination works. A program would take that for an alert.
func (n *Notifier) greet(ctx context.Context, s *state) {
	server, _, _ := strings.Cut(n.Settings.URL[strings.LastIndex(n.Settings.URL, "@")+1:], "?") // no login
	destination := fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, server, n.Settings.To)))
	if s.Greeted == "" || s.Greeted == destination || !n.Settings.IsForPeople() {
		s.Greeted = destination
		return
	}
	var cameras []camera.Status
	if n.Cameras != nil {
		cameras = slices.DeleteFunc(n.Cameras.List(ctx), func(c camera.Status) bool {
			return !allows(n.Settings.Cameras, c.Camera)
		})
	}
	isStarting := slices.ContainsFunc(cameras, func(c camera.Status) bool { return !c.Flowing })
	if isStarting && time.Since(n.began) < helloPatience {
		return
	}
	s.Greeted = destination
	if len(cameras) == 0 {
		s.queue(item{Type: helloType, Title: "Hello from oddcam", Text: "Notifications reach you."})
	}
	for _, c := range cameras[:min(len(cameras), greetedCameras)] {
		text := strings.TrimSuffix(fmt.Sprintf("Notifications reach you. %s is %s: %s", c.Camera, c.State, c.Detail), ": ")
		s.queue(item{Type: helloType, Title: "Hello from " + c.Camera, Text: text + ".", Camera: c.Camera})
	}
}

// livePicture returns none for a camera that has none, or is not there.
func (n *Notifier) livePicture(ctx context.Context, camera string) [][]byte {
	if camera == "" || n.Cameras == nil {
		return nil
	}
	if picture, _ := n.Cameras.Picture(ctx, camera, "live"); picture != nil {
		return [][]byte{picture}
	}
	return nil
}
