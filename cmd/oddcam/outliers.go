package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/cmd/internal/table"
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/robustdl"
	"github.com/oddcam/oddcam/stream/archive"
)

// maxGraphRows bounds a table whose every row is compared with every other.
const maxGraphRows, maxNeighbours = 30_000, 200

type outlierFinder struct {
	options     robustdl.Options
	table       table.Options
	neighbours  int
	out         string
	standardise bool
	given       *pflag.FlagSet
}

func outliersCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "outliers {FILE | IMAGE...}", Short: "Find the odd rows of a table, or the odd blocks of images",
		Args: cobra.MinimumNArgs(1),
		Long: `Find the odd rows of a table, or the odd blocks of images, by robust dictionary
learning. A table is a CSV with one sample in each row, gzipped or not; "-" reads
standard input. It prints row,score,outlier, with data rows counted from 1.
Images, or folders of them, are written to --out with their outlier blocks marked.`,
	}
	flags := command.Flags()
	f := &outlierFinder{given: flags}
	o := &f.options
	flags.Float64Var(&o.OutlierShare, "share", 0.05, "the share of outliers, which chooses λ; 0.12 for images")
	flags.Float64Var(&o.Lambda, "lambda", 0, "λ, the score above which a sample is an outlier, in place of --share")
	flags.IntVar(&o.Atoms, "atoms", 0, "the size of the dictionary (default: by the table's size; 64 for images)")
	flags.Float64Var(&o.Eta, "eta", 0, "η, the price of a unit of code (default: by the table's scale; 3.7 for images)")
	flags.IntVar(&o.NonZeros, "non-zeros", 0,
		"use the ℓ0 form, with at most so many atoms for a sample, in place of --eta")
	flags.IntVar(&f.neighbours, "neighbours", 0, "tie each row to so many others, the nearest by cosine")
	flags.Float64Var(&o.Mu, "mu", 0, "μ, the weight of those ties (default: 1 over --neighbours; 10 for images)")
	flags.Float64Var(&o.Trim, "trim", 0, "the share of samples that the atoms do not learn from (default: twice "+
		"--share, from 0.2 to 0.5; the paper has 0)")
	flags.IntVar(&o.Rounds, "rounds", 50, "stop after so many rounds")
	flags.Uint64Var(&o.Seed, "seed", 0, "chooses the first atoms")
	flags.StringSliceVar(&f.table.Ignore, "ignore", nil, "leave out a `COLUMN`, by its name or its number from 1")
	flags.BoolVar(&f.standardise, "standardise", false,
		"give every column the same spread, as columns in different units need")
	header := flags.Bool("header", false, "the first row names the columns, though it holds numbers")
	comma := flags.Bool("decimal-comma", false, "a comma in a number always starts its decimals")
	flags.StringVar(&f.out, "out", "outliers", "write the marked images to `DIR`")
	command.MarkFlagsMutuallyExclusive("share", "lambda")
	command.MarkFlagsMutuallyExclusive("eta", "non-zeros")
	checkFlags(command, f.check)

	command.RunE = work(func(ctx context.Context, paths []string) error {
		if flags.Changed("header") {
			f.table.Header = header
		}
		if *comma {
			f.table.Decimal = ","
		}
		if info, err := os.Stat(paths[0]); len(paths) > 1 || archive.IsImageName(paths[0]) || (err == nil && info.IsDir()) {
			return f.findBlocks(ctx, paths)
		}
		return f.findRows(ctx, paths[0])
	})
	return command
}

func (f *outlierFinder) check() error {
	o := &f.options
	switch {
	case !(o.OutlierShare > 0 && o.OutlierShare < 1):
		return errors.New("--share is a fraction between 0 and 1, such as 0.05")
	case f.given.Changed("lambda") && !(o.Lambda > 0):
		return errors.New("--lambda must be positive")
	case !(min(o.Eta, o.Mu, float64(min(o.Atoms, o.NonZeros, f.neighbours, o.Rounds-1))) >= 0) ||
		f.neighbours > maxNeighbours:
		return fmt.Errorf("no option may be negative, nor --neighbours over %d", maxNeighbours)
	case o.Lambda > 0:
		o.OutlierShare = 0
	}
	return nil
}

// unless sets an option whose flag was not given.
func (f *outlierFinder) unless(flag string, option *float64, value float64) {
	if !f.given.Changed(flag) {
		*option = value
	}
}

func (f *outlierFinder) fit(ctx context.Context, samples *core.Matrix) (*robustdl.Result, error) {
	if f.options.NonZeros > 0 {
		f.options.Eta = 0
	}
	f.unless("trim", &f.options.Trim, min(max(2*f.options.OutlierShare, 0.2), 0.5))
	fit, err := robustdl.Fit(ctx, samples, f.options)
	if err == nil {
		logger.Info("fitted", "samples", samples.Rows, "values", samples.Cols, "atoms", f.options.Atoms, "lambda", fit.Lambda,
			"rounds", len(fit.Objective), "stop", fit.Stop)
	}
	return fit, err
}

func (f *outlierFinder) findRows(ctx context.Context, path string) error {
	read, err := table.Read(path, f.table)
	if err != nil {
		return err
	}
	samples, omitted := &read.Matrix, map[int]bool{}
	for _, o := range read.Omitted {
		omitted[o.Row] = true
		logger.Warn("a row is left out, and keeps its number", "file", path, "row", o.Row, "line", o.Line, "cause", o.Why)
	}
	switch {
	case samples.Rows < 3 || samples.Cols < 2:
		return fmt.Errorf("%s: %d rows of %d numbers, where a dictionary needs at least 3 of 2", path,
			samples.Rows, samples.Cols)
	case f.neighbours > 0 && samples.Rows > maxGraphRows:
		return fmt.Errorf("%s: --neighbours takes up to %d rows, and this has %d", path, maxGraphRows, samples.Rows)
	}
	if f.standardise {
		table.Standardise(samples)
	}
	o := &f.options
	usual := robustdl.DefaultOptions(samples)
	o.Atoms = cmp.Or(o.Atoms, max(o.NonZeros, usual.Atoms))
	f.unless("eta", &o.Eta, usual.Eta)
	if f.neighbours > 0 {
		f.unless("mu", &o.Mu, 1/float64(f.neighbours))
		if o.Graph, err = graph.Nearest(ctx, samples, f.neighbours); err != nil {
			return err
		}
	} else if o.Mu > 0 {
		return errors.New("--mu needs --neighbours for a table")
	}
	fit, err := f.fit(ctx, samples)
	if err != nil {
		return err
	}
	rows := csv.NewWriter(os.Stdout)
	_ = rows.Write([]string{"row", "score", "outlier"}) // an error shows again below
	row := 0
	for n, score := range fit.Scores {
		row++
		for omitted[row] {
			row++
		}
		_ = rows.Write([]string{strconv.Itoa(row), strconv.FormatFloat(score, 'f', -1, 32), bit(fit.IsOutlier(n))})
	}
	rows.Flush()
	return rows.Error()
}
