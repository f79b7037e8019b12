package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// A printer writes results to standard output, for people or as JSON.
type printer struct{ json bool }

func newPrinter(flags *pflag.FlagSet) *printer {
	p := new(printer)
	flags.BoolVar(&p.json, "json", false, "print JSON, one object to a line")
	return p
}

func (p *printer) print(result fmt.Stringer) error {
	if p.json {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Println(result)
	return err
}

func (p *printer) message(m alert.Message) error {
	if !m.Durable() {
		return nil
	}
	return p.print(m)
}

// A progress shows how far a pass over some clips has come: as a bar on a
// terminal, and elsewhere as a line of the log now and then.
type progress struct {
	what        string
	clips, clip int
	bar         *progressbar.ProgressBar
	logged      time.Time
}

const stepsPerClip = 1000

func newProgress(what string, clips int) *progress {
	p := &progress{what: what, clips: clips, logged: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(clips*stepsPerClip,
			progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) observe(_ capture.Clip, f *capture.Frame, _ *detect.Result) error {
	if f.Number == 1 {
		p.clip++
	}
	steps := (p.clip - 1) * stepsPerClip
	if f.Total > 0 {
		steps += min(f.Number*stepsPerClip/f.Total, stepsPerClip-1)
	}
	if p.bar != nil {
		_ = p.bar.Set(steps)
	} else if time.Since(p.logged) > 5*time.Second {
		p.logged = time.Now()
		logger.Info(p.what, "percent", 100*steps/(p.clips*stepsPerClip), "clip", p.clip, "frame", f.Number)
	}
	return nil
}

// clear makes room on the terminal. The bar returns with the next frame.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
