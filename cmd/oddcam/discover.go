package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/onvif"
	"github.com/oddcam/oddcam/model/detect"
)

func discoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "discover [ADDRESS]", Short: "Find ONVIF cameras on the local network, or ask one, and print config for them", Args: cobra.MaximumNArgs(1),
		Example: "  " + cameraPasswordVariable + "=… oddcam discover --username admin > cameras.yaml",
	}
	flags := command.Flags()
	login := onvif.Login{Password: os.Getenv(cameraPasswordVariable)}
	flags.StringVar(&login.Username, "username", "", "log in as `NAME`, with the password in $"+cameraPasswordVariable)
	wait := flags.Duration("wait", 3*time.Second, "how long to wait for cameras to answer")
	probed := flags.String("probe", onvif.Multicast, "send the probe to this UDP `ADDR`, such as another network's broadcast address")
	command.RunE = work(func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			return discover(ctx, []string{onvif.DeviceURL(args[0])}, login)
		}
		devices, err := onvif.Find(ctx, *probed, *wait)
		if err == nil && len(devices) == 0 {
			err = errors.New("no camera answered: turn ONVIF on in its settings, or give its address")
		}
		if err != nil {
			return err
		}
		return discover(ctx, devices, login)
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

// discover prints the cameras that tell their streams, and returns why the others did not.
func discover(ctx context.Context, devices []string, login onvif.Login) (failures error) {
	cameras := map[string]discovered{}
	for _, device := range devices {
		host := "the camera"
		if u, err := url.Parse(device); err == nil && u.User == nil {
			host = u.Host
		}
		streams, err := onvif.Streams(ctx, device, login)
		if errors.Is(err, onvif.ErrLogin) {
			err = fmt.Errorf("%w: give --username, and set %s", err, cameraPasswordVariable)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", host, err))
		}
		for i, group := range byInput(streams) {
			cameras[fmt.Sprintf("camera-%.80s-%d", notInID.ReplaceAllString(host, "-"), i+1)] = choose(group, login)
		}
	}
	if len(cameras) == 0 {
		return failures
	}
	encoder := yaml.NewEncoder(os.Stdout)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(map[string]any{"cameras": cameras}), encoder.Close(), failures)
}

// byInput groups streams by their lens or channel, and keeps their order.
func byInput(streams []onvif.Stream) (groups [][]onvif.Stream) {
	for _, s := range streams {
		i := slices.IndexFunc(groups, func(group []onvif.Stream) bool { return group[0].Input == s.Input })
		if i < 0 {
			groups = append(groups, []onvif.Stream{s})
		} else {
			groups[i] = append(groups[i], s)
		}
	}
	return groups
}

// choose takes the smallest stream that is large enough to judge, and the largest for evidence.
func choose(streams []onvif.Stream, login onvif.Login) discovered {
	largest := len(streams) - 1
	small := slices.IndexFunc(streams, func(s onvif.Stream) bool { return s.Width*s.Height >= detect.WorkingPixels })
	if small < 0 {
		small = largest
	}
	c := discovered{Source: withoutSecrets(streams[small].URL, login), Username: login.Username}
	if small != largest {
		c.EvidenceSource = withoutSecrets(streams[largest].URL, login)
	}
	if login.Username != "" {
		c.Password = "${" + cameraPasswordVariable + "}"
	}
	return c
}

// withoutSecrets names the password's variable where a camera has put the password into its
// URL. No other variable is left, since a stranger's answer could have one sent to it.
func withoutSecrets(location string, login onvif.Login) string {
	location = strings.ReplaceAll(location, "${", "%24%7B")
	if login.Password == "" {
		return location
	}
	reference := "=${" + cameraPasswordVariable + "}"
	return strings.NewReplacer("="+login.Password, reference, "="+url.QueryEscape(login.Password), reference).Replace(location)
}
