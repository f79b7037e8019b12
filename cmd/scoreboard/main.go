// Command scoreboard prints the detector's figures on every scene of the data folder, each beside
// its floor, and fails if one is not met. An aim, in brackets, is a floor that has yet to be reached.
//
//	scoreboard [-v] [--quick] [--network DIR] DATA [ROW...]
//
// A ROW is the name of one or, if none has that name, the start of some names.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/network"
)

func main() {
	capture.Serve()
	log.SetFlags(0)
	verbose := pflag.BoolP("verbose", "v", false, "list each event, and each trial that went wrong")
	quick := pflag.BoolP("quick", "q", false, "leave out the costly rows")
	folder := pflag.String("network", "", "use the network whose files are in `DIR`")
	pflag.Parse()
	chosen, err := choose(pflag.Args()[min(1, pflag.NArg()):], *quick)
	if err != nil || pflag.NArg() == 0 {
		log.Print(errors.Join(err, errors.New(usage())))
		os.Exit(2)
	}
	data, err := open(pflag.Arg(0), *folder)
	if err == nil {
		err = run(context.Background(), data, chosen, *verbose)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func open(dir, networkFolder string) (*scenes.Data, error) {
	data := scenes.Open(dir)
	if networkFolder == "" || networkFolder == "none" {
		return data, nil
	}
	n, err := network.Open(networkFolder)
	if err != nil {
		return nil, err
	}
	return data, data.Use(n)
}

func usage() string {
	text := "usage: scoreboard [-v] [--quick] [--network DIR] DATA [ROW...]\nrows:"
	for _, r := range rows {
		text += " " + r.name
	}
	return text
}

func choose(names []string, quick bool) ([]row, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	wanted := map[string]bool{}
	for _, name := range names {
		matches := func(r row) bool { return r.name == name }
		if !slices.ContainsFunc(rows, matches) {
			matches = func(r row) bool { return strings.HasPrefix(r.name, name) }
		}
		if !slices.ContainsFunc(rows, matches) {
			return nil, fmt.Errorf("no row's name starts with %q", name)
		}
		for _, r := range rows {
			wanted[r.name] = wanted[r.name] || matches(r)
		}
	}
	isLeftOut := func(r row) bool { return !wanted[r.name] || (quick && r.isCostly) }
	return slices.DeleteFunc(slices.Clone(rows), isLeftOut), nil
}

// run starts all the rows at once, since the data shares out the cores, and prints each as it ends.
func run(ctx context.Context, data *scenes.Data, chosen []row, verbose bool) (failures error) {
	began := time.Now()
	done := make(chan *sheet)
	for _, r := range chosen {
		go func() {
			s := &sheet{name: r.name}
			s.err = r.measure(ctx, data, s)
			done <- s
		}()
	}
	fmt.Print(heading())
	var passed, failed int
	for range chosen {
		s := <-done
		if s.err != nil {
			fmt.Printf("%s failed\n", s.name)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, s.err))
			continue
		}
		fmt.Print(s.text(verbose))
		passed, failed = passed+s.passed, failed+s.failed
	}
	elapsed := time.Since(began).Round(time.Second)
	fmt.Printf("It took %s, and %s of CPU.\nfloors: %d passed, %d failed\n", elapsed, cpuTime(), passed, failed)
	if failed > 0 {
		failures = errors.Join(failures, errors.New("the figures marked FAIL miss their floors"))
	}
	return failures
}

// cpuTime includes that of the decoders.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for an unknown process
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total.Round(time.Second)
}
