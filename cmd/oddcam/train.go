package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/pipeline"
)

func trainCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "train CLIP... --out FILE", Short: "Learn a model from mostly normal footage", Args: cobra.MinimumNArgs(1),
	}
	flags := newPipelineFlags(command)
	flags.addTraining(command.Flags())
	flags.addNetwork(command.Flags())
	flags.addRecording(command)
	command.Flags().StringVar(&flags.camera, "camera", flags.camera,
		"learn from the camera with this `ID` or, if none has it, take all the footage for one camera's")
	command.Flags().Lookup("camera").DefValue = ""
	out := command.Flags().String("out", "", "write the model to `FILE`")
	cobra.CheckErr(command.MarkFlagRequired("out"))

	command.RunE = work(func(ctx context.Context, paths []string) error {
		if err := checkOutput(*out, paths...); err != nil {
			return err
		}
		config, err := flags.config(ctx)
		if err != nil {
			return err
		}
		config.Camera = ""
		if command.Flags().Changed("camera") {
			config.Camera = flags.camera
		}
		model, err := train(ctx, config, paths...)
		if err != nil {
			return err
		}
		if err := pipeline.SaveModel(*out, model); err != nil {
			return err
		}
		var with string
		if model.Network() != "" {
			with = ", with the network " + model.Network()
		}
		_, err = fmt.Printf("%s: learned from %s of footage%s\n", *out, model.Footage().Round(time.Second), with)
		return err
	})
	return command
}

// train learns from the footage at some paths. The config's camera chooses among its cameras, unless it is empty.
func train(ctx context.Context, config pipeline.Config, paths ...string) (*detect.Model, error) {
	found, err := findFootage(ctx, paths, config.TimeZone, config.Camera)
	if err != nil {
		return nil, err
	}
	clips, err := found.ofOneCamera(config.Camera != "")
	if err != nil {
		return nil, err
	}
	if !config.Start.IsZero() {
		clips = found.clips // they follow on as they were given
	}
	config.Camera, config.OnlyMotion = "camera", found.isRecorders()
	config.Continuous = config.Continuous || found.isRecorders()
	model, err := trainOn(ctx, config, clips)
	if errors.Is(err, detect.ErrTooLittleMotion) {
		err = fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
	}
	return model, err
}

func trainOn(ctx context.Context, config pipeline.Config, clips []archive.Clip) (*detect.Model, error) {
	progress := newProgress("training", len(clips))
	defer progress.clear()
	return pipeline.Train(ctx, clips, config, progress.observe)
}

// checkOutputs is checkOutput for those of some paths that are not empty, which must also differ.
func checkOutputs(paths []string, inputs ...string) error {
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			return fmt.Errorf("%s: is given for two outputs", path)
		}
		if err := checkOutput(path, inputs...); err != nil {
			return err
		}
	}
	return nil
}

// checkOutput refuses, before any long work, a file that has no folder to go in
// or that would replace an input.
func checkOutput(path string, inputs ...string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: no such folder", filepath.Dir(path))
	}
	existing, _ := os.Stat(path)
	if existing != nil && existing.IsDir() {
		return fmt.Errorf("%s: is a folder", path)
	}
	for _, input := range inputs {
		if info, _ := os.Stat(input); os.SameFile(info, existing) {
			return fmt.Errorf("%s: is an input, and would be overwritten", path)
		}
	}
	return nil
}
