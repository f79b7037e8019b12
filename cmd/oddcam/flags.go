package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/notify"
	"github.com/oddcam/oddcam/stream/pipeline"
	"github.com/oddcam/oddcam/stream/schedule"
	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

const defaultCamera = "camera"

// pipelineFlags describe one camera's pipeline. Each command adds those it takes.
type pipelineFlags struct {
	camera, model string
	network       string
	fps           float64
	dirty         bool
	continuous    bool
	start         time.Time
	timeZone      string
	settings      detect.Settings
	plan          schedule.Plan
	// reading and evidenceSource are for a live camera.
	reading        capture.Settings
	evidenceSource string
}

func newPipelineFlags(command *cobra.Command) *pipelineFlags {
	p := &pipelineFlags{camera: defaultCamera, settings: detect.DefaultSettings()}
	command.Flags().Float64Var(&p.fps, "fps", 0, "frame rate, in place of the source's own (numbered frames have 10)")
	checkFlags(command, func() error {
		if err := capture.CheckFPS(p.fps); err != nil {
			return err
		}
		return p.settings.Validate()
	})
	return p
}

func (p *pipelineFlags) addNetwork(flags *pflag.FlagSet) {
	flags.StringVar(&p.network, "network", "",
		"take the network's files from `DIR`, or use none; the default is $"+networkVariable+", or else a download")
}

func (p *pipelineFlags) addDetection(flags *pflag.FlagSet) {
	flags.StringVar(&p.model, "model", "", "start from the model in `FILE`")
	flags.DurationVar(&p.settings.Warmup, "warmup", p.settings.Warmup,
		"with no model, learn for this long before watching")
	flags.BoolVar(&p.settings.Armed, "armed", false, "make any real movement an event")
	flags.Float64Var(&p.settings.Sensitivity, "sensitivity", p.settings.Sensitivity,
		"from 0 to 1; 0.5 aims at two events a day, and each 0.25 more at ten times as many")
}

func (p *pipelineFlags) addTraining(flags *pflag.FlagSet) {
	flags.BoolVar(&p.dirty, "dirty", false, "the training footage is full of anomalies: leave out its most unusual fifth")
	flags.StringVar((*string)(&p.settings.Recipe.Descriptor), "descriptor", "motion",
		"what a block's vector holds: motion, or the paper's pixels")
	flags.StringVar((*string)(&p.settings.Recipe.Without), "without", "",
		"leave out a `PART` of the method: truncation, spatial-edges, temporal-edges, "+
			"outliers, dictionary, coarse, scene, hours, recurrence or history")
}

func (p *pipelineFlags) addTimeZone(command *cobra.Command) {
	command.Flags().StringVar(&p.timeZone, "time-zone", "",
		"the camera's time `ZONE`, such as Europe/Berlin, in place of this machine's")
	checkFlags(command, func() error {
		_, err := service.LoadTimeZone(p.timeZone)
		return err
	})
}

func (p *pipelineFlags) addRecording(command *cobra.Command) {
	command.Flags().BoolVar(&p.continuous, "continuous", false,
		"take the clips for one recording, whose clock comes from --start or from their names")
	p.addStart(command)
}

func (p *pipelineFlags) addStart(command *cobra.Command) {
	start := command.Flags().String("start", "",
		"the `TIME` of the first frame, such as 2020-11-18T14:00:00; the clips then follow on as one recording")
	checkFlags(command, func() error {
		if *start == "" {
			return nil
		}
		zone, err := service.LoadTimeZone(p.timeZone)
		if err == nil {
			p.continuous = true
			p.start, err = archive.ParseTime(*start, zone)
		}
		return err
	})
	p.addTimeZone(command)
}

// cameraFlags are those that describe one live camera, and so do not go with a config file.
var cameraFlags = []string{
	"model", "warmup", "armed", "sensitivity", "fps", "time-zone", "transport", "timeout", "camera-ca",
	"camera-fingerprint", "hardware", "evidence-source",
	"poll", "capture",
}

func (p *pipelineFlags) addCapture(command *cobra.Command) {
	command.Flags().StringVar(&p.reading.Capture, "capture", "",
		"the `READER`: opencv for GoCV's VideoCapture, in place of the fastest")
	checkFlags(command, func() error { return p.reading.Validate() })
}

func (p *pipelineFlags) addReading(command *cobra.Command) {
	p.addCapture(command)
	flags := command.Flags()
	flags.StringVar(&p.reading.Transport, "transport", "", "RTSP over tcp or udp, in place of whichever works")
	flags.DurationVar(&p.reading.Timeout, "timeout", 0, "dial the camera again after this long with no frame")
	flags.DurationVar(&p.reading.Poll, "poll", 0,
		"ask a URL that gives one picture a request this often, from 100ms (the default) to 30m")
	flags.StringVar(&p.reading.CA, "camera-ca", "",
		"PEM `FILE` of the authority that must have signed the camera's certificate")
	flags.StringVar(&p.reading.Fingerprint, "camera-fingerprint", "",
		"the `SHA-256` that the camera's certificate must have")
	flags.StringVar(&p.reading.Hardware, "hardware", "", "decode with this `KIND` of hardware, such as vaapi or v4l2m2m")
	flags.StringVar(&p.evidenceSource, "evidence-source", "",
		"the `URL` of a larger stream of the camera, for snapshots and clips")
}

// liveCamera returns the camera that the flags describe, which has no source yet.
func (p *pipelineFlags) liveCamera() service.Camera {
	return service.Camera{
		Source: capture.Source{}.With(p.reading), Model: p.model, FPS: p.fps, TimeZone: p.timeZone, Settings: p.settings,
	}
}

// addConfig lets a config file give the camera's settings.
func (p *pipelineFlags) addConfig(command *cobra.Command) {
	flags := command.Flags()
	path := flags.String("config",
		"", "take masks, zones, sensitivity, arming and time zone from `FILE`: its only camera's, or those of --camera")
	checkFlags(command, func() error {
		if *path == "" {
			return nil
		}
		file, err := config.LoadViews(*path)
		if err != nil {
			return failure{err}
		}
		cameras := file.Cameras
		p.network = cmp.Or(p.network, file.NetworkFolder)
		ids := slices.Sorted(maps.Keys(cameras))
		if len(ids) == 1 && !flags.Changed("camera") {
			p.camera = ids[0]
		}
		c, known := cameras[p.camera]
		if !known {
			return fmt.Errorf("choose one of %s's cameras with --camera: %s", *path, strings.Join(ids, ", "))
		}
		p.settings.Ignore, p.settings.Zones = c.Settings.Ignore, c.Settings.Zones
		p.timeZone = cmp.Or(p.timeZone, c.TimeZone)
		p.reading.Capture = cmp.Or(p.reading.Capture, c.Source.Settings().Capture)
		p.plan.ArmedZones = c.Plan.ArmedZones
		if !flags.Changed("sensitivity") {
			p.settings.Sensitivity, p.plan.Sensitivities = c.Settings.Sensitivity, c.Plan.Sensitivities
		}
		if !flags.Changed("armed") {
			p.settings.Armed, p.plan.Armed = c.Settings.Armed, c.Plan.Armed
		}
		return nil
	})
}

func (p *pipelineFlags) addCamera(command *cobra.Command) {
	command.Flags().StringVar(&p.camera, "camera", p.camera, "the camera's `ID` in subjects and messages")
	checkFlags(command, func() error { return alert.CheckCamera(p.camera) })
}

func (p *pipelineFlags) config(ctx context.Context) (c pipeline.Config, err error) {
	c = pipeline.Config{
		Camera: p.camera, Settings: p.settings, Plan: p.plan, FPS: p.fps, Capture: p.reading.Capture,
		Dirty: p.dirty, Continuous: p.continuous, Start: p.start, Log: logger,
	}
	c.TimeZone, err = service.LoadTimeZone(p.timeZone)
	if err == nil && p.model != "" {
		c.Model, err = pipeline.LoadModel(p.model)
	}
	if err == nil {
		c.Network, err = fetchNetwork(ctx, p.network)
	}
	return c, err
}

// checkFlags adds a check whose failure is wrong usage.
func checkFlags(command *cobra.Command, check func() error) {
	earlier := command.PreRunE
	command.PreRunE = func(c *cobra.Command, args []string) error {
		if err := check(); err != nil || earlier == nil {
			return err
		}
		return earlier(c, args)
	}
}

func addServiceFlags(command *cobra.Command) *service.Settings {
	s, flags := new(service.DefaultSettings()), command.Flags()
	s.Token = os.Getenv(pageTokenVariable)
	addRemoteFlags(flags, &s.NATS, "", "publish to the NATS server at `URL`, in place of an embedded one")
	flags.StringVar(&s.NATSListen, "nats-listen", s.NATSListen, "the embedded NATS server's `ADDR`")
	flags.StringVar(&s.Listen, "listen", s.Listen,
		"serve the page on `ADDR`, or nowhere if empty; beyond loopback it needs $"+pageTokenVariable)
	flags.StringSliceVar(&s.AllowHosts, "allow-host", nil,
		"another `NAME` by which the page is reached; it needs $"+pageTokenVariable)
	flags.StringVar(&s.PublicURL, "public-url", "",
		"the page's `URL` as a phone reaches it, for the links in notifications; it needs $"+pageTokenVariable)
	flags.StringVar(&s.Heartbeat, "heartbeat", "",
		"request this `URL` each minute, while every camera is being judged and alerts can leave")
	for kind, usage := range map[string]string{
		notify.Ntfy:    "tell this ntfy `URL` of events and of cameras in trouble; a server with no topic gets a secret one",
		notify.Webhook: "tell this webhook `URL` of events and of cameras in trouble",
	} {
		flags.Func(kind, usage, func(url string) error {
			s.Notifiers = append(s.Notifiers, notify.Notifier{Type: kind, URL: url, Trouble: true})
			return nil // an error here would quote the URL
		})
	}
	flags.StringVar(&s.State, "state", "", "keep models, alerts, evidence and changes made on the page in `DIR`; "+
		"a live camera's default is under $XDG_STATE_HOME/oddcam")
	flags.DurationVar(&s.EvidenceAge, "evidence-age", s.EvidenceAge, "keep snapshots and clips for this long")
	flags.Int64Var(&s.EvidenceMiB, "evidence-mib", s.EvidenceMiB, "keep at most this many MiB of them")
	checkFlags(command, func() error {
		if err := checkTokens(); err != nil {
			return err
		}
		return service.Settings{EvidenceAge: s.EvidenceAge, EvidenceMiB: s.EvidenceMiB}.Validate()
	})
	return s
}

func addRemoteFlags(flags *pflag.FlagSet, r *subscribe.Remote, url, usage string) {
	r.Token = os.Getenv(natsTokenVariable)
	flags.StringVar(&r.URL, "nats", url, fmt.Sprintf("%s; $%s may hold a token", usage, natsTokenVariable))
	flags.StringVar(&r.Credentials, "nats-creds", "", "NATS credentials `FILE`")
	flags.StringVar(&r.CA, "nats-ca", "", "PEM `FILE` of the authority that signed the server's certificate")
	flags.StringVar(&r.Cert, "nats-cert", "", "PEM `FILE` of a client certificate")
	flags.StringVar(&r.Key, "nats-key", "", "PEM `FILE` of its key")
}
