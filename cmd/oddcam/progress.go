package main

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A progress shows how far a step has come, and the time left: as a bar on a terminal, and
// elsewhere as a line of the log now and then.
type progress struct {
	mu            sync.Mutex
	step          string
	began, logged time.Time
	bar           *progressbar.ProgressBar
	// clip counts up to clips, in a pass over recordings.
	clips, clip int
}

const barSteps = 10000

func newProgress(step string, clips int) *progress {
	p := &progress{step: step, clips: clips, began: time.Now(), logged: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetDescription(step), progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	return p
}

// observe is a [pipeline.Observer].
func (p *progress) observe(_ archive.Clip, f *capture.Frame, _ *detect.Result) error {
	if f.First {
		p.clip++
	}
	done := float64(p.clip - 1)
	if f.Total > 0 {
		done += min(float64(f.Number)/float64(f.Total), 1)
	}
	p.show(p.step, done/float64(p.clips))
	return nil
}

// show says what share of a step is done. It is safe for concurrent use.
func (p *progress) show(step string, share float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if step != p.step {
		p.step, p.began = step, time.Now()
		if p.bar != nil {
			p.bar.Reset()
			p.bar.Describe(step)
		}
	}
	if p.bar != nil {
		_ = p.bar.Set(min(int(share*barSteps), barSteps-1))
	} else if share > 0 && time.Since(p.logged) > 5*time.Second {
		p.logged = time.Now()
		left := time.Duration(float64(time.Since(p.began)) * (1 - share) / share)
		logger.Info(step, "percent", int(100*share), "left", left.Round(time.Second))
	}
}

// clear makes room on the terminal. The bar returns with the next frame.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
