// Package scenes measures the detector, with its default settings, on each scene of the data
// folder. Its functions return plain figures, for the scoreboard to print and for tests to guard.
//
// A program that uses it must call [capture.Serve] first thing.
package scenes

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

const day = 24 * time.Hour

// Data is the data folder. It is safe for concurrent use, and keeps what several measurements
// need: decoded stills, and models.
type Data struct {
	dir string
	// cores has a token for each pass over footage that is running. A measurement holds none
	// while it waits for another's work.
	cores  chan struct{}
	shared sync.Map
	// network is nil for pixels alone.
	network detect.Network
}

// Open returns the data in a folder.
func Open(dir string) *Data {
	return &Data{dir: dir, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

func (d *Data) path(name string) string { return filepath.Join(d.dir, name) }

func (d *Data) clips(name string) ([]archive.Clip, error) { return capture.FindClips(d.path(name)) }

// takeCore waits for one to be free.
func (d *Data) takeCore() (release func()) {
	d.cores <- struct{}{}
	return func() { <-d.cores }
}

// share does a piece of work once, however many ask for it by its key.
func share[T any](d *Data, key string, work func() (T, error)) (T, error) {
	once, _ := d.shared.LoadOrStore(key, sync.OnceValues(work))
	return once.(func() (T, error))()
}

// config reads names in UTC: no scene spans a change of the clocks, so only the hour matters.
func config(model *detect.Model) pipeline.Config {
	return pipeline.Config{
		Camera: "scene", Settings: detect.DefaultSettings(), Model: model, TimeZone: time.UTC,
		Log: slog.New(slog.DiscardHandler),
	}
}

func readLabels(path string) (eval.Labels, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if filepath.Ext(path) == ".m" {
		return eval.ReadUCSD(file)
	}
	return eval.ReadCSV(file)
}
