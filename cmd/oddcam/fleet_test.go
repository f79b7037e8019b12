package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

// A testFleet is a fleet, seen from outside.
type testFleet struct {
	t    *testing.T
	url  string
	conn *nats.Conn
	js   jetstream.JetStream
	// environment is that of the workers. Workers has them by name, ended ones too.
	environment []string
	workers     map[string]process
	pages       map[string]string
}

func newTestFleet(t *testing.T, url string) *testFleet {
	conn, err := nats.Connect(url, nats.ReconnectWait(time.Second/10))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return &testFleet{t: t, url: url, conn: conn, js: js, workers: map[string]process{}, pages: map[string]string{}}
}

func (c *testFleet) startWorkers(names ...string) {
	for _, name := range names {
		c.pages[name] = rig.FreeAddress(c.t)
		c.workers[name] = startWith(c.t, c.environment,
			"run", "--fleet", "--json", "--nats", c.url, "--worker", name, "--capacity", "12", "--camera-variables",
			"GATE,WHO*,ODDCAM_UNSET", "--listen", c.pages[name])
	}
}

func (c *testFleet) cameras(args ...string) string {
	c.t.Helper()
	return succeed(c.t, slices.Concat([]string{"cameras", "--nats", c.url}, args)...).Stdout.String()
}

// statuses returns what a worker's page lists.
func (c *testFleet) statuses(worker string) []status {
	var listing struct{ Cameras []status }
	_, reply := call(c.t, "GET", "http://"+c.pages[worker]+"/api/cameras", "")
	require.NoError(c.t, json.Unmarshal([]byte(reply), &listing))
	return listing.Cameras
}

// awaitShares waits until a worker's page shows so many cameras watched by each worker.
func (c *testFleet) awaitShares(worker string, want map[string]int) {
	c.t.Helper()
	c.workers[worker].awaitLog("publishing")
	rig.Await(c.t, fmt.Sprint("shares of ", want), func() bool {
		shares := map[string]int{}
		for _, s := range c.statuses(worker) {
			if s.State != "watching" {
				return false
			}
			shares[s.Worker]++
		}
		return maps.Equal(want, shares)
	})
}

// printed returns the messages that workers have had acknowledged.
func (c *testFleet) printed() (all messages) {
	for _, p := range c.workers {
		all = append(all, p.messages()...)
	}
	return all
}

// publishers returns the workers that spoke for a camera, once for each turn.
func (all messages) publishers(camera string) []string {
	var workers []string
	for _, m := range all {
		if m.Camera() == camera {
			workers = append(workers, m.Worker)
		}
	}
	return slices.Compact(workers)
}

func TestSoakOfAFleetThatLosesWorkersAndServers(t *testing.T) {
	if !soaking {
		t.Skip("takes both cores for over a minute: run make soak")
	}
	servers, urls := rig.StartCluster(t)
	// A cyclist comes every 6 s. A model with less footage behind it would soon find that usual.
	c, model := newTestFleet(t, urls), filepath.Join(t.TempDir(), "model")
	camera := rig.StartRTSP(t, rig.Encode(t, rideClip, `select=lt(t\,4)+gt(t\,10),setpts=N/10/TB`), "", "")
	succeed(t, append([]string{"train", "--out", model}, slices.Repeat([]string{walkClip}, 12)...)...)
	var ids []string
	list := "cameras:\n"
	for i := range 12 {
		ids = append(ids, fmt.Sprint("c", i))
		list += fmt.Sprintf("  c%d: {source: %q, model: %q}\n", i, camera.URL(), model)
	}
	heard := c.listen()
	c.startWorkers("a", "b", "c")
	c.cameras("add", "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), list))
	c.awaitShares("a", map[string]int{"a": 4, "b": 4, "c": 4})
	// With the models that they were added with gone, only a checkpoint spares a camera its warm-up.
	state, err := c.js.ObjectStore(t.Context(), "ODDCAM_STATE")
	require.NoError(t, err)
	for _, id := range ids {
		rig.Await(t, "a checkpoint of "+id, func() bool {
			_, err := state.GetInfo(t.Context(), "models/"+id+".model")
			return err == nil
		})
		require.NoError(t, state.Delete(t.Context(), "seeds/"+id+".model"))
	}

	// endure waits for every camera to be watched after a fault, and then for an alert from each.
	endure := func(what string, fault func(), page string, shares map[string]int) {
		t.Helper()
		struck := time.Now()
		fault()
		c.awaitShares(page, shares)
		for name := range shares {
			rig.Await(t, name+" to hold its lease", func() bool {
				code, _ := call(t, "GET", "http://"+c.pages[name]+"/readyz", "")
				return code == 200
			})
		}
		watched := time.Since(struck)
		t.Logf("%s: every camera is watched after %.1f s", what, watched.Seconds())
		require.Less(t, watched, 15*time.Second, what)
		for _, id := range ids {
			rig.Await(t, "an alert from "+id+" after "+what, func() bool {
				return slices.ContainsFunc(c.printed(), func(m alert.Message) bool {
					return m.Camera() == id && m.Anomaly != nil && !m.Anomaly.Interrupted && m.Time.After(struck.Add(watched))
				})
			})
		}
	}
	endure("a worker is killed", func() { c.workers["c"].Stop(syscall.SIGKILL) }, "a", map[string]int{"a": 6, "b": 6})
	c.startWorkers("d")
	c.awaitShares("d", map[string]int{"a": 4, "b": 4, "d": 4})
	endure("the leases' server is killed", func() {
		leases, err := c.js.Stream(t.Context(), "KV_ODDCAM_LEASES")
		require.NoError(t, err)
		servers[leases.CachedInfo().Cluster.Leader[1]-'0'].Kill()
		// It is over once the survivors take writes again.
		for _, stream := range []string{"KV_ODDCAM_LEASES", "ODDCAM"} {
			c.awaitNewMessage(stream)
		}
	}, "a", map[string]int{"a": 4, "b": 4, "d": 4})
	endure("a worker is paused", func() {
		require.NoError(t, c.workers["b"].Signal(syscall.SIGSTOP))
	}, "a", map[string]int{"a": 6, "d": 6})
	require.NoError(t, c.workers["b"].Signal(syscall.SIGCONT))
	c.awaitShares("a", map[string]int{"a": 4, "b": 4, "d": 4})
	endure("a worker is stopped", func() {
		require.Zero(t, c.workers["d"].Stop(syscall.SIGTERM))
	}, "b", map[string]int{"a": 6, "b": 6})
	for _, name := range []string{"a", "b"} {
		require.NoError(t, c.workers[name].Signal(syscall.SIGTERM))
	}
	require.Zero(t, c.workers["a"].Status()+c.workers["b"].Status())

	c.requireOneVoice(decodeLines(t, heard.String()), ids...)
}

// requireOneVoice fails if a camera has learned afresh or had two publishers, or if an acknowledged alert is lost.
func (c *testFleet) requireOneVoice(heard messages, cameras ...string) {
	all := stored(c.t, c.url)
	require.Subset(c.t, all.ids(), c.printed().ids(), "an acknowledged alert is lost")
	for _, id := range cameras {
		// Each turn has a status message, so any other change of voice is a second publisher.
		turns := all.of(alert.CameraStatus).publishers(id)
		require.Equal(c.t, turns, all.publishers(id), id)
		require.Equal(c.t, turns, heard.publishers(id), id)
		require.NotContains(c.t, all.states(id), "learning", "%s lost its model", id)
	}
	requireWholeEvents(c.t, all)
}

// listen returns all that is published from now on.
func (c *testFleet) listen() *rig.Output {
	heard := new(rig.Output)
	_, err := c.conn.Subscribe("oddcam.>", func(msg *nats.Msg) { fmt.Fprintf(heard, "%s\n", msg.Data) })
	require.NoError(c.t, err)
	return heard
}

func TestAnotherWorkerTakesOverFromOneThatIsKilledInAnEvent(t *testing.T) {
	live(t)
	c := newTestFleet(t, rig.StartNATS(t).URL)
	heard := c.listen()
	c.startWorkers("a")
	c.cameras("add", "gate", rig.StartRTSP(t, rig.Encode(t, rideClip, "null"), "", "").URL(), "--model", sceneModel)
	c.workers["a"].awaitMessage(alert.AnomalyStarted)
	c.workers["a"].Stop(syscall.SIGKILL)
	c.startWorkers("b")
	c.workers["b"].awaitMessage(alert.AnomalyStarted)
	require.Zero(t, c.workers["b"].Stop(syscall.SIGTERM))
	c.requireOneVoice(decodeLines(t, heard.String()), "gate")
}

// awaitNewMessage waits until a stream has taken one.
func (c *testFleet) awaitNewMessage(name string) {
	since := time.Now()
	rig.Await(c.t, name+" to take a message", func() bool {
		ctx, cancel := context.WithTimeout(c.t.Context(), time.Second/2)
		defer cancel()
		stream, err := c.js.Stream(ctx, name)
		return err == nil && stream.CachedInfo().State.LastTime.After(since)
	})
}

func TestAnyWorkersPageShowsAndSteersEveryCamera(t *testing.T) {
	live(t)
	c := newTestFleet(t, rig.StartNATS(t).URL)
	c.startWorkers("a", "b")
	for _, id := range []string{"gate", "yard"} {
		c.cameras("add", id, rideClip, "--model", sceneModel)
	}
	c.awaitShares("a", map[string]int{"a": 1, "b": 1})
	gate := c.statuses("a")[0]
	holder, other := gate.Worker, c.statuses("a")[1].Worker
	require.Regexp(t, fmt.Sprintf(`\ngate +%s +\S+ride.avi\nyard +%s `, holder, other), c.cameras("ls"))
	event := c.workers[holder].awaitMessage(alert.AnomalyStarted).Anomaly.EventID

	b := rig.StartBrowser(t)
	b.Do(chromedp.Navigate("http://" + c.pages[other]))
	b.AwaitText("body", "gate")
	b.AwaitText("body", "usual speed")
	b.Screenshot("fleet")
	for _, path := range []string{"cameras/gate/pictures/live", "cameras/gate/habits", "events/" + event + "/snapshot"} {
		code, body := call(t, "GET", "http://"+c.pages[other]+"/api/"+path, "")
		require.Equal(t, 200, code, path)
		require.Greater(t, len(body), 1000, path)
	}
	for body, want := range map[string]int{`{"sensitivity": 0.4}`: 200, `{"sensitivity": 4}`: 400} {
		code, _ := call(t, "PATCH", "http://"+c.pages[other]+"/api/cameras/gate", body)
		require.Equal(t, want, code)
	}
	for page, paths := range map[string][]string{
		other:  {"cameras/gate/always/" + event, "cameras/gate/normal/" + event},
		holder: {"events/" + event + "/keep", "events/" + event + "/seen"},
	} {
		for _, path := range paths {
			code, reply := call(t, "PUT", "http://"+c.pages[page]+"/api/"+path, "")
			require.Equal(t, 200, code, reply)
		}
	}
	require.EqualValues(t, 2, metric(t, c.pages[other], "fleet_workers"))

	// What was chosen moves with the camera.
	require.Zero(t, c.workers[holder].Stop(syscall.SIGTERM))
	require.NotContains(t, c.cameras("ls", "--json"), fmt.Sprintf(`"worker":%q`, holder), "its lease should go with it")
	c.awaitShares(other, map[string]int{other: 2})
	gate = cameraStatus(t, c.pages[other], "gate")
	require.Equal(t, []any{0.4, event}, []any{gate.Sensitivity, gate.Normal[0].EventID})
	_, reply := call(t, "GET", "http://"+c.pages[other]+"/api/events/"+event, "")
	require.Contains(t, reply, `"kept":true,"seen":true`)

	c.cameras("rm", "gate")
	c.awaitShares(other, map[string]int{other: 1})
	missing := start(t, "cameras", "rm", "gate", "--nats", c.url)
	require.Equal(t, exitFailed, missing.Status())
	require.Contains(t, missing.Stderr.String(), `no camera "gate"`)
}

func TestAFleetKeepsOnlyReferencesToSecrets(t *testing.T) {
	t.Parallel()
	const password = "s3cret@/#?%+"
	c, camera := newTestFleet(t, rig.StartNATS(t).URL),
		rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "admin", password)
	var traffic rig.Output
	_, err := c.conn.Subscribe(">", func(msg *nats.Msg) { _, _ = traffic.Write(msg.Data) })
	require.NoError(t, err)
	login := func(secret string) string { return "rtsp://admin:" + secret + "@" + camera.Address + "/stream" }

	refused := start(t, "cameras", "add", "gate", login(password), "--nats", c.url)
	require.Equal(t, exitUsage, refused.Status())
	require.Contains(t, refused.Stderr.String(), "write ${NAME} in its place")
	piped := start(t, "cameras", "add", "pi", "videotestsrc ! queue", "--nats", c.url)
	require.NotZero(t, piped.Status())
	require.Contains(t, piped.Stderr.String(), "pipeline")

	c.cameras("add", "gate", login("${GATE}"))
	c.cameras("add", "whole", "${WHOLE}")
	c.cameras("add", "unset", login("${ODDCAM_UNSET}"))
	c.cameras("add", "x-forbidden", login("${OTHER}"))
	c.cameras("add", "x-path", "/missing/${GATE}/clip.mp4")
	c.environment = []string{"OTHER=s3cret", "GATE=" + password, "WHOLE=" + login(password)}
	c.startWorkers("a")
	p := c.workers["a"]
	p.awaitStates("gate", "learning")
	p.awaitStates("whole", "learning")
	p.awaitStates("unset", "offline")
	rig.Await(t, "the page to give the cause", func() bool {
		return strings.Contains(c.statuses("a")[1].Detail, "${ODDCAM_UNSET} is not set")
	})

	p.awaitLog("${OTHER} is not among the variables")
	p.awaitStates("x-path", "offline")

	c.cameras("add", "unset", login("${GATE}"))
	p.awaitStates("unset", "offline", "learning")
	seen := c.cameras("ls") + refused.Stderr.String()
	require.Zero(t, p.Stop(syscall.SIGTERM))
	require.Contains(t, traffic.String(), "${GATE}")
	require.False(t, strings.Contains(seen+traffic.String()+p.Stdout.String()+p.Stderr.String(), "s3cret"))
}
