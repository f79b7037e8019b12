package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/oddcam/oddcam/cmd/internal/blocks"
	"github.com/oddcam/oddcam/model/robustdl"
)

//go:embed peer.py
var peerScript string

// speed times a classical fit until it is as good as scikit-learn's, on one thread each.
func (l *lab) speed(ctx context.Context) error {
	set, err := l.ped1()
	if err != nil {
		return err
	}
	o := blocks.PaperOptions()
	request, err := json.Marshal(map[string]any{
		"samples": set.Samples.Data, "values": set.Samples.Cols, "atoms": o.Atoms, "eta": o.Eta,
	})
	if err != nil {
		return err
	}
	peer := exec.CommandContext(ctx, "/usr/bin/python3", "-c", peerScript) // the one that has Debian's packages
	peer.Stdin = bytes.NewReader(request)
	peer.Stderr = os.Stderr
	peer.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	reply, err := peer.Output()
	if err != nil {
		return fmt.Errorf("scikit-learn: %w", err)
	}
	var results []struct {
		Solver             string
		Seconds, Objective float64
	}
	if err := json.Unmarshal(reply, &results); err != nil {
		return err
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	o.Seeding = robustdl.PrincipalAxes
	o.Rounds = 300
	o.Tolerance = 1e-12 // the start that scikit-learn takes too
	long, err := robustdl.Fit(ctx, set.Samples, o)
	if err != nil {
		return err
	}
	l.row("scikit-learn's solver\tits objective\tits time\tour objective\tour rounds\tour time\tspeed-up")
	for _, r := range results {
		o.Rounds = 1 + slices.IndexFunc(long.Objective, func(x float64) bool { return x <= r.Objective })
		if o.Rounds == 0 {
			return fmt.Errorf("the objective stays at %.0f, above scikit-learn's %.0f", slices.Min(long.Objective), r.Objective)
		}
		began := time.Now()
		fit, err := robustdl.Fit(ctx, set.Samples, o)
		if err != nil {
			return err
		}
		seconds := time.Since(began).Seconds()
		l.row("%s\t%.0f\t%.2f s\t%.0f\t%d\t%.2f s\t%.0f×", r.Solver, r.Objective, r.Seconds, slices.Min(fit.Objective),
			o.Rounds, seconds, r.Seconds/seconds)
	}
	return nil
}
