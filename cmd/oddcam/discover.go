package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/onvif"
)

func discoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "discover [ADDRESS]", Short: "Find ONVIF cameras on the local network, or ask one, and print config for them",
		Args:    cobra.MaximumNArgs(1),
		Example: "  " + cameraPasswordVariable + "=… oddcam discover --username admin > cameras.yaml",
	}
	flags := command.Flags()
	d := discovery{login: onvif.Login{Password: os.Getenv(cameraPasswordVariable)}}
	flags.StringVar(&d.login.Username, "username", "", "log in as `NAME`, with the password in $"+cameraPasswordVariable)
	flags.Uint16Var(&d.rtspPort, "rtsp-port", 0, "the `PORT` that a router forwards to the camera's RTSP")
	wait := flags.Duration("wait", 3*time.Second, "how long to wait for cameras to answer")
	probed := flags.String("probe", onvif.Multicast,
		"send the probe to this UDP `ADDR`, such as another network's broadcast address")
	command.RunE = work(func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			return d.print(ctx, []string{onvif.DeviceURL(args[0])})
		}
		devices, err := onvif.Find(ctx, *probed, *wait)
		if err == nil && len(devices) == 0 {
			err = errors.New("no camera answered: turn ONVIF on in its settings, or give its address")
		}
		if err != nil {
			return err
		}
		return d.print(ctx, devices)
	})
	return command
}

// A discovered camera is its section of a config file.
type discovered struct {
	Source         string `yaml:"source"`
	EvidenceSource string `yaml:"evidence_source,omitempty"`
	Username       string `yaml:"username,omitempty"`
	Password       string `yaml:"password,omitempty"`
}

var notInID = regexp.MustCompile(`[^A-Za-z0-9]+`)

// A discovery asks devices for their streams.
type discovery struct {
	login onvif.Login
	// rtspPort, if not zero, replaces the one that they name.
	rtspPort uint16
}

// print prints the cameras that tell their streams, and returns why the others did not.
func (d discovery) print(ctx context.Context, devices []string) (failures error) {
	cameras := map[string]discovered{}
	for _, device := range devices {
		host := "the camera"
		if u, err := url.Parse(device); err == nil && u.User == nil {
			host = u.Host
		}
		streams, forwarded, err := onvif.Streams(ctx, device, d.login)
		if errors.Is(err, onvif.ErrLogin) {
			err = fmt.Errorf("%w: give --username, and set %s", err, cameraPasswordVariable)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", host, err))
		} else if forwarded && d.rtspPort == 0 {
			fmt.Fprintf(os.Stderr, "%s: its port is forwarded. If its RTSP port is too, give that as --rtsp-port.\n", host)
		}
		for i, group := range onvif.ByInput(streams) {
			if group = answering(group, host); len(group) > 0 {
				cameras[fmt.Sprintf("camera-%.80s-%d", notInID.ReplaceAllString(host, "-"), i+1)] = d.choose(group)
			}
		}
	}
	if len(cameras) == 0 {
		return failures
	}
	encoder := yaml.NewEncoder(os.Stdout)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(map[string]any{"cameras": cameras}), encoder.Close(), failures)
}

// answering returns the streams that have a URL, and tells of the others.
func answering(streams []onvif.Stream, host string) []onvif.Stream {
	return slices.DeleteFunc(streams, func(s onvif.Stream) bool {
		if s.Err != nil {
			fmt.Fprintf(os.Stderr, "%s: profile %.40q is left out: %v\n", host, s.Profile, s.Err)
		}
		return s.Err != nil
	})
}

func (d discovery) choose(streams []onvif.Stream) discovered {
	source, evidence := onvif.Choose(streams)
	c := discovered{Source: d.location(source), EvidenceSource: d.location(evidence), Username: d.login.Username}
	if d.login.Username != "" {
		c.Password = "${" + cameraPasswordVariable + "}"
	}
	return c
}

// location returns a stream's URL as the config is to have it.
func (d discovery) location(s onvif.Stream) string {
	if u, err := url.Parse(s.URL); err == nil && s.URL != "" && d.rtspPort != 0 {
		u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(int(d.rtspPort)))
		s.URL = u.String()
	}
	return withoutSecrets(s.URL, d.login)
}

// withoutSecrets names the password's variable where a camera has put the password into its URL.
func withoutSecrets(location string, login onvif.Login) string {
	if login.Password == "" {
		return location
	}
	reference := "=${" + cameraPasswordVariable + "}"
	return strings.NewReplacer("="+login.Password, reference, "="+url.QueryEscape(login.Password),
		reference).Replace(location)
}
