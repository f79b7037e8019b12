// Package network runs the small pretrained network whose vectors tell one look of a place from
// another. It is Yolo-Fastest 1.1 xl, run by OpenCV in a child process, so the program must have
// called capture.Serve.
package network

import (
	"context"
	"image"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/stream/internal/child"
)

// Name is what a model knows the network by.
const Name = "yolo-fastest-1.1-xl"

const (
	role = "network"
	// The child waits for longer than a still camera does between two looks.
	idleFor = 5 * time.Minute
	// A child that takes lookTimeout is stuck, even if it has just started on a small and busy machine.
	lookTimeout = time.Minute
)

// A question asks for the vectors of a grey picture, scaled to the size of Input.
type question struct {
	Folder      string
	Pix         []uint8
	Size, Input image.Point
}

// A Network implements [detect.Network], for any number of cameras.
type Network struct {
	// Progress, if not nil, is told what share of a download is done.
	Progress func(share float64)
	// Report, if not nil, is told how each look went. Set both before any use.
	Report func(error)

	folder string
	// publisher is where the files come from, if they are missing.
	publisher string
	isReady   atomic.Bool
	child     *child.Pool[question, []uint8]
}

// Open returns the network whose files are in a folder. It starts its child at the first picture.
func Open(folder string) (*Network, error) {
	if err := check(folder); err != nil {
		return nil, err
	}
	return Published(folder, ""), nil
}

// Published returns a network that can [Network.Fetch] its files into a folder, from under a URL.
func Published(folder, url string) *Network {
	n := &Network{folder: folder, publisher: url, child: child.NewPool[question, []uint8](role, 1, idleFor, "MALLOC_ARENA_MAX=1")}
	n.isReady.Store(check(folder) == nil)
	return n
}

// Folder returns where its files are.
func (n *Network) Folder() string { return n.folder }

// Name implements [detect.Network]. It is empty until the files are there, and for a nil network.
func (n *Network) Name() string {
	if n == nil || !n.isReady.Load() {
		return ""
	}
	return Name
}

// Vectors implements [detect.Network].
func (n *Network) Vectors(picture *image.Gray, input image.Point) ([]uint8, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lookTimeout)
	defer cancel()
	vectors, err := n.child.Ask(ctx, question{n.folder, picture.Pix, picture.Rect.Size(), input})
	if n.Report != nil {
		n.Report(err)
	}
	return vectors, err
}

// Close ends the child, unless that is at work.
func (n *Network) Close() { n.child.StopIdle() }
