package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/service"
)

type runner struct {
	*pipelineFlags
	service    *service.Settings
	configFile string
	joins      bool
	worker     service.Worker
	variables  []string
	out        *printer
	given      *pflag.FlagSet
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "run {SOURCE | --config FILE | --fleet}", Short: "Watch cameras, and publish their anomalies to NATS",
		Long: `Watch cameras, and publish their anomalies to NATS. A SOURCE is an RTSP or HTTP
URL, a device such as /dev/video0, or a recording played at its own speed.
For a URL with a user, such as rtsp://admin@camera/stream, the password comes
from $CAMERA_PASSWORD, or is asked for.

With --fleet, it shares the cameras of "oddcam cameras" with every other such
worker on the same NATS servers.`,
	}
	flags := command.Flags()
	r := &runner{pipelineFlags: newPipelineFlags(command), out: newPrinter(flags), given: flags}
	r.addDetection(flags)
	r.addNetwork(flags)
	r.addCamera(command)
	r.addTimeZone(command)
	r.addReading(command)
	r.service = addServiceFlags(command)
	flags.StringVar(&r.configFile, "config", "", "read the cameras from `FILE`, and again on SIGHUP")
	usual := service.DefaultWorker()
	flags.BoolVar(&r.joins, "fleet", false, "be a worker of the fleet on the servers of --nats")
	flags.StringVar(&r.worker.Name, "worker", usual.Name, "the worker's `NAME`")
	flags.IntVar(&r.worker.Capacity, "capacity", usual.Capacity, "the most cameras that the worker takes")
	flags.StringSliceVar(&r.variables, "camera-variables", nil,
		"the environment variables that the fleet's cameras may use, as `NAMES` such as GATE_PASSWORD,CAMERA_*")
	for _, perCamera := range append([]string{"camera"}, cameraFlags...) {
		command.MarkFlagsMutuallyExclusive("config", "fleet", perCamera)
	}
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > 1 || (len(args) == 1) == (r.configFile != "" || r.joins):
			return errors.New("give one SOURCE, --config or --fleet")
		case r.joins:
			r.service.Worker = &r.worker
		case flags.Changed("worker") || flags.Changed("capacity") || flags.Changed("camera-variables"):
			return errors.New("--worker, --capacity and --camera-variables go with --fleet")
		}
		if err := config.Allowlist(r.variables).Validate(); err != nil {
			return err
		}
		return r.service.Validate()
	}
	command.RunE = work(r.run)
	return command
}

func (r *runner) run(ctx context.Context, args []string) error {
	c := &config.Config{Settings: *r.service, Variables: r.variables, NetworkFolder: r.network}
	var reloads <-chan map[string]service.Camera
	if r.configFile != "" {
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP) // before the file is read, so that no edit is missed
		var err error
		c, err = r.load()
		if err != nil {
			return err
		}
		reloads = r.reloadOn(ctx, hangups, c)
	} else if !r.joins {
		if err := r.addSource(ctx, c, args[0]); err != nil {
			return untilStopped(ctx, err)
		}
	}
	for id, camera := range c.Cameras { // bad input is named before anything starts
		if err := c.Check(ctx, id, camera); err != nil {
			return err
		}
	}
	settings := c.Settings
	var err error
	if settings.Network, err = openNetwork(c.NetworkFolder); err != nil {
		return err
	}

	// The heap is a few large arrays, so collecting early costs little, and the
	// default would double each camera's memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	// The cameras go on if nobody reads what is printed.
	signal.Ignore(syscall.SIGPIPE)
	s, err := service.Open(ctx, settings, func(m alert.Message) { _ = r.out.message(m) }, logger)
	if err != nil {
		return untilStopped(ctx, err)
	}
	defer s.Close()
	logger.Info("publishing", "nats", s.URL(), "page", s.Page())
	if c.Worker != nil {
		return s.Work(ctx, c.Variables.Camera)
	}
	return s.Run(ctx, c.Cameras, reloads)
}

// addSource gives a config the one camera of the command line. A live one gets a state folder:
// by its ID, which stays when its address changes, or else by its source.
func (r *runner) addSource(ctx context.Context, c *config.Config, source string) error {
	address, err := withPassword(ctx, config.Address{Source: source, EvidenceSource: r.evidenceSource})
	if err != nil {
		return err
	}
	camera, err := address.Locate(r.liveCamera(), "")
	c.Cameras = map[string]service.Camera{r.camera: camera}
	if err != nil || c.State != "" || !camera.Source.IsLive() {
		return err
	}
	name := r.camera
	if !r.given.Changed("camera") {
		name = stateName(name, camera.Source.Identity())
	}
	c.State, err = defaultState(name)
	return err
}

// load reads the config file. Flags that were given take its place.
func (r *runner) load() (*config.Config, error) {
	c, err := config.Load(r.configFile)
	if err != nil {
		return nil, err
	}
	for name, setting := range map[string]*string{
		"nats": &c.NATS.URL, "nats-creds": &c.NATS.Credentials, "nats-ca": &c.NATS.CA, "nats-cert": &c.NATS.Cert,
		"nats-key": &c.NATS.Key, "nats-listen": &c.NATSListen, "listen": &c.Listen, "state": &c.State,
		"public-url": &c.PublicURL, "heartbeat": &c.Heartbeat, "network": &c.NetworkFolder,
	} {
		if flag := r.given.Lookup(name); flag.Changed {
			*setting = flag.Value.String()
		}
	}
	if r.given.Changed("evidence-age") {
		c.EvidenceAge = r.service.EvidenceAge
	}
	if r.given.Changed("evidence-mib") {
		c.EvidenceMiB = r.service.EvidenceMiB
	}
	if err := takeTokens(&c.Settings); err != nil {
		return nil, err
	}
	c.Notifiers = append(c.Notifiers, r.service.Notifiers...)
	c.AllowHosts = append(c.AllowHosts, r.service.AllowHosts...)
	if err := c.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", r.configFile, err)
	}
	return c, keepState(c, r.configFile)
}

// reloadOn sends the config file's cameras after each SIGHUP.
func (r *runner) reloadOn(
	ctx context.Context, hangups <-chan os.Signal, running *config.Config,
) <-chan map[string]service.Camera {
	reloads := make(chan map[string]service.Camera)
	go func() {
		for range hangups {
			c, err := r.load()
			if err != nil {
				logger.Error("keeping the old config", "error", err)
				continue
			}
			if !reflect.DeepEqual(c.Settings, running.Settings) || !slices.Equal(c.Variables, running.Variables) ||
				c.NetworkFolder != running.NetworkFolder {
				logger.Warn("changes outside defaults and cameras take effect at the next start")
			}
			if running.Worker != nil || c.Worker != nil {
				continue // a worker's file has no cameras, which must not stop these
			}
			select {
			case reloads <- c.Cameras:
			case <-ctx.Done():
				return
			}
		}
	}()
	return reloads
}
