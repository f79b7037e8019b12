package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// pipelineFlags describe one camera's pipeline. Each command adds those it takes.
type pipelineFlags struct {
	camera, model string
	fps           float64
	settings      detect.Settings
}

func newPipelineFlags(command *cobra.Command) *pipelineFlags {
	p := &pipelineFlags{camera: "camera", settings: detect.DefaultSettings()}
	command.Flags().Float64Var(&p.fps, "fps", 0, "frame rate, in place of the source's own (a folder of frames has 10)")
	command.PreRunE = func(*cobra.Command, []string) error {
		return cmp.Or(capture.CheckFPS(p.fps), alert.CheckCamera(p.camera), p.settings.Validate())
	}
	return p
}

func (p *pipelineFlags) addDetection(flags *pflag.FlagSet) {
	flags.StringVar(&p.model, "model", "", "start from the model in `FILE`")
	flags.DurationVar(&p.settings.Warmup, "warmup", p.settings.Warmup, "with no model, learn for this long before watching")
	flags.Float64Var(&p.settings.Sensitivity, "sensitivity", p.settings.Sensitivity, "from 0 to 1; each 0.25 more halves the threshold")
}

func (p *pipelineFlags) addCamera(flags *pflag.FlagSet) {
	flags.StringVar(&p.camera, "camera", p.camera, "the camera's `ID` in subjects and messages")
}

func (p *pipelineFlags) config() (c pipeline.Config, err error) {
	c = pipeline.Config{Camera: p.camera, Settings: p.settings, FPS: p.fps, Log: logger}
	if p.model != "" {
		c.Model, err = pipeline.LoadModel(p.model)
	}
	return c, err
}

// tokenVariable holds the NATS token, which a flag would show to every user.
const tokenVariable = "ODDCAM_NATS_TOKEN"

func addRemoteFlags(flags *pflag.FlagSet, r *bus.Remote, url, usage string) {
	r.Token = os.Getenv(tokenVariable)
	flags.StringVar(&r.URL, "nats", url, fmt.Sprintf("%s; $%s may hold a token", usage, tokenVariable))
	flags.StringVar(&r.Credentials, "nats-creds", "", "NATS credentials `FILE`")
	flags.StringVar(&r.CA, "nats-ca", "", "PEM `FILE` of the authority that signed the server's certificate")
	flags.StringVar(&r.Cert, "nats-cert", "", "PEM `FILE` of a client certificate")
	flags.StringVar(&r.Key, "nats-key", "", "PEM `FILE` of its key")
}
