package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/onvif"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/setup"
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
	// by says where the cameras come from, if not from the page alone.
	by string
	// address is the SOURCE's, and playsOnce says that it is a recording.
	address   config.Address
	playsOnce bool
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "run [SOURCE | --config FILE | --fleet]", Short: "Watch cameras, and tell of what is unusual",
		Long: `Watch cameras, and publish their anomalies to NATS. With no SOURCE, set them up on
the page, whose address is in the log. A SOURCE is an RTSP or HTTP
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
	flags.StringVar(&r.configFile, "config", "", "read the cameras and the notifiers from `FILE`, and again on SIGHUP")
	usual := service.DefaultWorker()
	flags.BoolVar(&r.joins, "fleet", false, "be a worker of the fleet on the servers of --nats")
	flags.StringVar(&r.worker.Name, "worker", usual.Name, "the worker's `NAME`")
	flags.IntVar(&r.worker.Capacity, "capacity", usual.Capacity, "the most cameras that the worker takes")
	flags.StringSliceVar(&r.variables, "camera-variables", nil,
		"the environment variables that the fleet's cameras may use, as `NAMES` such as GATE_PASSWORD,CAMERA_*")
	command.MarkFlagsMutuallyExclusive("config", "fleet")
	perCamera := append([]string{"camera"}, cameraFlags...)
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > 1 || (len(args) == 1 && (r.configFile != "" || r.joins)):
			return errors.New("give at most one of SOURCE, --config and --fleet")
		case len(args) == 0 && slices.ContainsFunc(perCamera, flags.Changed):
			return errors.New("the flags of one camera need its SOURCE")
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
	hangups := make(chan os.Signal, 1)
	if r.configFile != "" {
		signal.Notify(hangups, syscall.SIGHUP) // before the file is read, so that no edit is missed
	}
	c, err := r.configure(ctx, args)
	if err != nil {
		return untilStopped(ctx, err)
	}
	desk, all, err := r.openDesk(ctx, c)
	if err != nil {
		return err
	}
	settings := c.Settings
	settings.Notifiers = all.Notifiers
	if c.State != "" && c.Worker == nil && !r.playsOnce {
		settings.Setup = desk
	}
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
	go func() {
		for range hangups {
			s.ReportReload(r.reload(ctx, c, desk))
		}
	}()
	switch {
	case c.Worker != nil:
		return s.Work(ctx, c.Variables.Camera)
	case r.playsOnce:
		return s.Run(ctx, c.Cameras, nil)
	case len(args) == 1:
		desk.Remember(r.camera, r.address, logger)
	case len(all.Cameras) == 0:
		logger.Info("there is no camera yet: add one on the page", "page", s.Page())
	}
	return desk.Run(ctx, s, all.Cameras)
}

func (r *runner) configure(ctx context.Context, args []string) (c *config.Config, err error) {
	c = &config.Config{Settings: *r.service, Variables: r.variables, NetworkFolder: r.network}
	switch {
	case r.configFile != "":
		r.by = r.configFile
		return r.load()
	case len(args) == 1:
		r.by = "the command line"
		err = r.addSource(ctx, c, args[0])
	case !r.joins && c.State == "":
		c.State, err = pageState()
	}
	return c, err
}

// openDesk returns all that is to run. Bad input is named before anything starts.
func (r *runner) openDesk(ctx context.Context, c *config.Config) (_ *setup.Desk, all setup.Given, _ error) {
	given, err := r.check(ctx, c)
	if err != nil {
		return nil, all, err
	}
	state := c.State
	if c.Worker != nil || r.playsOnce {
		state = ""
	}
	desk, err := setup.Open(state, given)
	if err != nil {
		return nil, all, err
	}
	desk.Probe = onvif.Multicast
	if usual, _ := defaultState(pageFolder); state != "" && filepath.Dir(state) == filepath.Dir(usual) {
		desk.Welcome = func(id string, camera service.Camera) { inherit(state, id, camera) }
	}
	all, err = desk.All()
	return desk, all, err
}

func (r *runner) check(ctx context.Context, c *config.Config) (setup.Given, error) {
	for id, camera := range c.Cameras {
		if err := c.Check(ctx, id, camera); err != nil {
			return setup.Given{}, err
		}
	}
	return setup.Given{By: r.by, Cameras: c.Cameras, Notifiers: c.Notifiers}, nil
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
	r.address, r.playsOnce = address, !camera.Source.IsLive()
	if err != nil || c.State != "" || r.playsOnce {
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

// reload gives a desk the config file's cameras and notifiers, or else nothing.
func (r *runner) reload(ctx context.Context, running *config.Config, desk *setup.Desk) error {
	c, err := r.load()
	if err != nil {
		return err
	}
	rest := *c
	rest.Cameras, rest.Notifiers = running.Cameras, running.Notifiers
	if !reflect.DeepEqual(&rest, running) {
		logger.Warn("changes outside defaults, cameras and notify take effect at the next start")
	}
	if running.Worker != nil || c.Worker != nil {
		return nil // a worker's file has no cameras, which must not stop these
	}
	c.State = running.State
	given, err := r.check(ctx, c)
	if err != nil {
		return err
	}
	return desk.Give(given)
}
