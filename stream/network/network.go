// Package network runs the small pretrained network that names things, and whose vectors tell one look of a place
// from another. It is Yolo-Fastest 1.1 xl, run by OpenCV in a child process, so the program must have
// called capture.Serve.
package network

import (
	"cmp"
	"context"
	"errors"
	"image"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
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
	// A camera that is not armed joins no queue of longestQueue.
	longestQueue = 4
)

// A question asks for the vectors of a grey picture, or for the things in one of RGBA, scaled to the size of Input.
type question struct {
	Folder      string
	IsNaming    bool
	Pix         []uint8
	Size, Input image.Point
}

type answer struct {
	Vectors []uint8
	Things  []detect.Thing
}

var errBusy = errors.New("the network is busy with other cameras")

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
	// asked counts the questions that have yet to be answered.
	asked atomic.Int32
	child *child.Pool[question, answer]
}

// Open returns the network whose files are in a folder. It starts its child at the first picture.
func Open(folder string) (*Network, error) {
	if err := check(folder); err != nil {
		return nil, err
	}
	return newNetwork(folder, "", true), nil
}

// Published returns a network that can [Network.Fetch] its files into a folder, from under a URL.
func Published(folder, url string) *Network { return newNetwork(folder, url, check(folder) == nil) }

func newNetwork(folder, url string, isReady bool) *Network {
	n := &Network{folder: folder, publisher: url}
	n.child = child.NewPool[question, answer](role, 1, idleFor, "MALLOC_ARENA_MAX=1")
	n.isReady.Store(isReady)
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
	a, err := n.ask(question{Pix: picture.Pix, Size: picture.Rect.Size(), Input: input})
	return a.Vectors, err
}

// Things implements [detect.Network].
func (n *Network) Things(square *image.RGBA, mayYield bool) ([]detect.Thing, error) {
	if mayYield && n.asked.Load() >= longestQueue {
		return nil, errBusy
	}
	a, err := n.ask(question{IsNaming: true, Pix: square.Pix, Size: square.Rect.Size(), Input: square.Rect.Size()})
	return a.Things, err
}

func (n *Network) ask(q question) (answer, error) {
	n.asked.Add(1)
	defer n.asked.Add(-1)
	ctx, cancel := context.WithTimeout(context.Background(), lookTimeout)
	defer cancel()
	q.Folder = n.folder
	a, err := n.child.Ask(ctx, q)
	if err != nil {
		err = cmp.Or(check(n.folder), err) // OpenCV aborts without a word if the files have gone
	}
	if n.Report != nil {
		n.Report(err)
	}
	return a, err
}

// Close ends the child, unless that is at work.
func (n *Network) Close() { n.child.StopIdle() }
