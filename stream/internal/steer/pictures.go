package steer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/camera"
)

const (
	livePixels = 640 * 360
	// foregroundGain makes faint foreground visible.
	foregroundGain = 3
	// cachedPictures bounds the cache, which starts afresh when it is full.
	cachedPictures = 128
)

// pictures encodes a view only when it is asked for, and once for each frame.
// One lock for all keeps any number of viewers to one core.
type pictures struct {
	mu      sync.Mutex
	cache   map[viewOf]picture
	encoded atomic.Int64
}

type viewOf struct {
	monitor *camera.Monitor
	view    string
}

type picture struct {
	frame int64
	jpeg  []byte
}

func (p *pictures) get(monitor *camera.Monitor, view string) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key, frame := viewOf{monitor, view}, monitor.Read().Frames
	if cached, ok := p.cache[key]; ok && cached.frame == frame {
		return cached.jpeg, nil
	}
	data, err := encodeView(monitor, view)
	if err != nil || data == nil {
		return nil, err
	}
	p.encoded.Add(1)
	if p.cache == nil || len(p.cache) == cachedPictures {
		p.cache = map[viewOf]picture{}
	}
	p.cache[key] = picture{frame, data}
	return data, nil
}

// encodeView returns nil if there is nothing to show yet.
func encodeView(monitor *camera.Monitor, view string) ([]byte, error) {
	var grey *image.Gray
	switch view {
	case "live":
		if shot := monitor.Shot(); shot.Picture != nil {
			return shot.JPEG(livePixels)
		}
	case "background":
		monitor.Inspect(func(d *detect.Detector) { grey = d.Background() })
	case "foreground":
		monitor.Inspect(func(d *detect.Detector) { grey = d.Foreground() })
		if grey != nil {
			for i, p := range grey.Pix {
				grey.Pix[i] = uint8(min(foregroundGain*int(p), 255))
			}
		}
	default:
		return nil, fmt.Errorf("view %q: %w", view, ErrNotFound)
	}
	if grey == nil {
		return nil, nil
	}
	var data bytes.Buffer
	err := jpeg.Encode(&data, grey, &jpeg.Options{Quality: 85})
	return data.Bytes(), err
}

// Picture implements [Cameras].
func (l *Local) Picture(ctx context.Context, id, view string) ([]byte, error) {
	c, err := l.find(id)
	if err != nil {
		return nil, err
	}
	if view == "live" {
		c.Monitor().AwaitShot(ctx)
	}
	return l.pictures.get(c.Monitor(), view)
}

// PicturesEncoded counts the pictures that had to be encoded.
func (l *Local) PicturesEncoded() int64 { return l.pictures.encoded.Load() }

// Habits are what is usual at each block of a camera's view, row by row.
type Habits struct {
	Cols    int       `json:"cols"`
	Rows    int       `json:"rows"`
	Traffic []float32 `json:"traffic"`
	// Speed is in pixels a second, of a picture of Width: the source's, unless that was never known.
	Speed []float32 `json:"speed"`
	Width int       `json:"width"`
	// Hours and the rest are those of [detect.Habits].
	Hours         []float32 `json:"hours"`
	Raised        []int     `json:"raised"`
	RaisedSeconds int64     `json:"raised_seconds"`
}

// Habits implements [Cameras].
func (l *Local) Habits(ctx context.Context, id string) (*Habits, error) {
	c, err := l.find(id)
	if err != nil {
		return nil, err
	}
	var habits *detect.Habits
	var grid core.Grid
	c.Monitor().Inspect(func(d *detect.Detector) { habits, grid = d.Habits(), d.Grid() })
	if habits == nil {
		return nil, nil
	}
	width := c.Monitor().Read().Size.X
	if width == 0 {
		width = cmp.Or(l.lastWidth(ctx, id), grid.Size().X)
	}
	core.Scale(habits.Speed, float32(width)/float32(grid.Size().X))
	return &Habits{
		Cols: grid.Cols, Rows: grid.Rows, Traffic: habits.Traffic, Speed: habits.Speed, Width: width,
		Hours: habits.Hours, Raised: habits.Raised, RaisedSeconds: int64(habits.RaisedIn.Seconds()),
	}, nil
}

// lastWidth returns that of a camera's source when it last sent a picture, or 0.
func (l *Local) lastWidth(ctx context.Context, id string) int {
	proofs, _ := l.history.Proofs(ctx) // what cannot be read is not known
	for _, span := range slices.Backward(proofs.Of(id)) {
		if span.Width > 0 {
			return span.Width
		}
	}
	return 0
}
