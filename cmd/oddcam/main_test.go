package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// All tests share these: a model of the generated scene, 20 s of its walkers, 12 s in which a cyclist
// enters after 2 s, and 12 s in which nobody is about until one does after 8 s.
var sceneModel, walkClip, rideClip, visitClip string

func TestMain(m *testing.M) {
	capture.Serve()
	switch os.Getenv(rig.RoleVariable) {
	case "oddcam":
		main()
	case rig.NATSRole:
		rig.ServeNATS()
	default:
		dir, err := os.MkdirTemp("", "oddcam-test-")
		if err == nil {
			defer os.RemoveAll(dir)
			err = makeFootage(dir)
		}
		if err != nil {
			log.Panic(err)
		}
		defer rig.StopChromium()
		m.Run()
	}
}

func makeFootage(dir string) error {
	ctx := context.Background()
	sceneModel = filepath.Join(dir, "model")
	walkClip = filepath.Join(dir, "walk.avi")
	rideClip = filepath.Join(dir, "ride.avi")
	visitClip = filepath.Join(dir, "visit.avi")
	deserted := scene.New(2, 8*time.Second)
	deserted.Deserted = true
	err := errors.Join(filmScene(ctx, walkClip, scene.New(1), 20*time.Second),
		filmScene(ctx, rideClip, scene.New(2, 2*time.Second), 12*time.Second),
		filmScene(ctx, visitClip, deserted, 12*time.Second))
	if err != nil {
		return err
	}
	model, err := train(ctx, pipeline.Config{Settings: detect.DefaultSettings()}, walkClip)
	if err != nil {
		return err
	}
	return pipeline.SaveModel(sceneModel, model)
}

// flatOut lists the commands that take all the CPU they can get, which tests of live video need too.
var flatOut = []string{"train", "replay", "scan", "eval", "bench", "outliers", "separate"}

// A process is one run of the command.
type process struct {
	*rig.Process
	t *testing.T
}

func start(t *testing.T, args ...string) process { return startWith(t, nil, args...) }

func startWith(t *testing.T, environment []string, args ...string) process {
	p := rig.Start(t, "oddcam", environment, args...)
	if len(args) > 0 && slices.Contains(flatOut, args[0]) {
		p.Yield()
	}
	return process{p, t}
}

// succeed runs the command to its end.
func succeed(t *testing.T, args ...string) process {
	t.Helper()
	p := start(t, args...)
	require.Zero(t, p.Status())
	return p
}

var schema = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	return compiler.MustCompile("../../configs/message.schema.json")
})

// checked has each message that has been decoded, by its text.
var checked sync.Map

// decode checks a message against the schema.
func decode(t *testing.T, text string) (m alert.Message) {
	if known, ok := checked.Load(text); ok {
		return known.(alert.Message)
	}
	var generic any
	require.NoError(t, json.Unmarshal([]byte(text), &generic), text)
	require.NoError(t, schema().Validate(generic), text)
	require.NoError(t, json.Unmarshal([]byte(text), &m))
	checked.Store(text, m)
	return m
}

type messages []alert.Message

// messages returns what has been printed so far with --json.
func (p process) messages() messages { return decodeLines(p.t, p.Stdout.String()) }

func decodeLines(t *testing.T, text string) (all messages) {
	for line := range strings.Lines(text) {
		if strings.HasSuffix(line, "\n") {
			all = append(all, decode(t, line))
		}
	}
	return all
}

func (all messages) of(kind alert.Type) messages {
	return slices.DeleteFunc(slices.Clone(all), func(m alert.Message) bool { return m.Type != kind })
}

func (all messages) states(camera string) []string {
	var states []string
	for _, m := range all.of(alert.CameraStatus) {
		if m.Camera() == camera {
			states = append(states, m.Status.State)
		}
	}
	return states
}

func (p process) awaitStates(camera string, want ...string) {
	p.t.Helper()
	rig.Await(p.t, camera+" to be "+strings.Join(want, ", "), func() bool {
		return len(p.messages().states(camera)) >= len(want)
	})
	require.Equal(p.t, want, p.messages().states(camera)[:len(want)])
}

func (p process) awaitMessage(kind alert.Type) alert.Message {
	p.t.Helper()
	rig.Await(p.t, string(kind), func() bool { return len(p.messages().of(kind)) > 0 })
	return p.messages().of(kind)[0]
}

// complaints returns the log without its lines of progress, and those that introduce the footage.
func (p process) complaints() string {
	return regexp.MustCompile(`.* (percent=\d+ left|msg=footage camera)=.*\n`).ReplaceAllString(p.Stderr.String(), "")
}

func (p process) awaitLog(text string) {
	p.t.Helper()
	rig.Await(p.t, "the log to say "+text, func() bool { return strings.Contains(p.Stderr.String(), text) })
}

func writeFile(t *testing.T, path, text string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// live marks a test that waits for video at its own speed. What depends on time alone belongs in
// package service or supervisor, on a made-up clock.
func live(t *testing.T) {
	if testing.Short() {
		t.Skip("plays video at its own speed")
	}
	t.Parallel()
}

// soaking says that the long forms of the tests are wanted.
var soaking = os.Getenv("ODDCAM_SOAK") != ""
