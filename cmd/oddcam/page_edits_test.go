package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
)

// An editing is a camera's page, with four masks and armed hours in its config.
type editing struct {
	*rig.Browser
	t                      *testing.T
	process                process
	address, config, state string
}

func startEditing(t *testing.T, b *rig.Browser) editing {
	e := editing{Browser: b, t: t, address: rig.FreeAddress(t), state: t.TempDir()}
	e.config = writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), fmt.Sprintf(`cameras:
  gate:
    source: %q
    model: %q
    sensitivity: 0.4
    armed: ["%s 03:00-03:01"]
    sensitivity_during: {"%[3]s 04:00-05:00": 0.8}
    ignore: [[[0,0],[0.1,0],[0,0.1]], [[0.2,0],[0.3,0],[0.2,0.1]], [[0.4,0],[0.5,0],[0.4,0.1]], [[0.6,0],[0.7,0],[0.6,0.1]]]`,
		rig.StartMJPEG(t, scene.New(1), time.Second/2), sceneModel, time.Now().AddDate(0, 0, 3).Format("Mon")))
	e.process = startRun(t, "--config", e.config, "--state", e.state, "--listen", e.address)
	e.process.awaitStates("gate", "watching")
	b.Open("http://" + e.address + "/#/cameras/gate")
	b.AwaitText("aside", "Mask 4")
	return e
}

func (e editing) await(what string, holds func(status) bool) {
	e.t.Helper()
	rig.Await(e.t, what, func() bool { return holds(cameraStatus(e.t, e.address, "gate")) })
}

func (e editing) awaitMasks(n int) {
	e.t.Helper()
	e.Await(fmt.Sprintf(`document.querySelectorAll("aside .mask").length === %d`, n))
	require.Len(e.t, cameraStatus(e.t, e.address, "gate").Ignore, n)
}

func (e editing) patch(body string) int {
	code, _ := call(e.t, "PATCH", "http://"+e.address+"/api/cameras/gate", body)
	return code
}

const sensitivitySlider = `input[name="Sensitivity"]`

func TestThePageLosesNoEdit(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		e := startEditing(t, b)
		b.DoubleClick("aside button", "Remove", func() { e.awaitMasks(3) })
		b.Click(".toast button", "Undo")
		e.awaitMasks(4)
		b.Eval(`[...document.querySelectorAll('[aria-label^="Remove"]')].slice(0, 3).forEach(button => button.click())`)
		e.awaitMasks(1)
		require.InDelta(t, 0.6, cameraStatus(t, e.address, "gate").Ignore[0][0][0], 0)

		// An undo outlasts other edits, but not someone else's to the same setting.
		stale := cameraStatus(t, e.address, "gate").Revision
		require.Equal(t, http.StatusOK, e.patch(`{"sensitivity": 0.45, "revision": "`+stale+`"}`))
		require.Equal(t, http.StatusConflict, e.patch(`{"ignore": [], "revision": "`+stale+`"}`))
		b.Click(".toast button", "Undo")
		e.awaitMasks(2)
		b.Click("header button", "Undo")
		e.awaitMasks(3)
		require.Equal(t, http.StatusOK, e.patch(`{"ignore": []}`))
		e.awaitMasks(0)
		b.Click("header button", "Undo")
		b.AwaitText(".toast", "Someone else has changed")
		b.AwaitText(".override", "The config has 0.40")
		b.Click(`[aria-label="Use the configured masks"]`, "")
		e.awaitMasks(4)

		writeFile(t, e.config, strings.Replace(readFile(t, e.config), "sensitivity: 0.4", "sensitivity: 0.7", 1))
		require.NoError(t, e.process.Signal(syscall.SIGHUP))
		b.AwaitText(".override", "The config has 0.70")
		b.Click(`[aria-label="Use the configured sensitivity"]`, "")
		b.AwaitText(".slider", "0.70")
		b.AwaitText("aside", "0.80 during ")
		b.Eval(`(slider => { for (let i = 0; i < 5; i++) {
			slider.onkeydown(); slider.stepDown(); slider.oninput(); slider.onchange();
		} })(document.querySelector('` + sensitivitySlider + `'))`)
		b.AwaitText(".toast", "Sensitivity is 0.65")
		b.Click(".toast button", "Undo") // five keys are one change
		b.AwaitText(".slider", "0.70")

		b.Press(sensitivitySlider, [2]float64{0.2, 0.5}, func() {
			require.Equal(t, http.StatusOK, e.patch(`{"sensitivity": 0.9, "paused": true}`))
			b.AwaitText(".title .badge", "paused")
			b.Await(`document.querySelector('` + sensitivitySlider + `').valueAsNumber < 0.25`)
		})
		e.await("the slider's value", func(s status) bool { return s.Sensitivity < 0.25 })
		before := cameraStatus(t, e.address, "gate").Sensitivity
		b.Click(".tabs button", "Foreground")
		b.AwaitText(".legend", "stands still")
		b.SwipeUp(sensitivitySlider, [2]float64{0.8, 0.5})
		b.Click("button", "Resume") // changes are sent in order
		b.AwaitText("button", "Pause")
		require.InDelta(t, before, cameraStatus(t, e.address, "gate").Sensitivity, 0)

		b.AwaitText("aside .week", "Armed hours, in ")
		b.Await(
			`document.querySelectorAll(".week .day").length === 7 && document.querySelectorAll(".week .day span").length === 1`)
		b.Click("aside button", "Arm")
		b.AwaitText("aside", "Armed: any movement alerts. Switched by hand, until")
		b.Screenshot("armed")
		b.Click("aside button", "Away")
		b.AwaitText("aside", "Armed: any movement alerts. Away: it stays armed until you end that.")
		b.Click("aside button", "Follow the config")
		b.AwaitText("aside", "Only what is unusual alerts")
		b.Click("aside button", "Snooze")
		b.AwaitText(".title .badge", "snoozed")

		require.NoError(t, os.RemoveAll(e.state+"/controls"))
		writeFile(t, e.state+"/controls", "no folder")
		b.Type(sensitivitySlider, kb.End)
		b.AwaitText(".toast", "Nothing was changed, since it could not be saved")
		b.Await(fmt.Sprintf(`document.querySelector('%s').valueAsNumber === %g`, sensitivitySlider, before))
	})
}

func TestZonesAreDrawnRenamedAndReshaped(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		const name, drawing = `<img src=x onerror=alert(1)> "road"`, ".shapes.drawing"
		e := startEditing(t, b)
		b.Click("button", "Draw zone")
		b.Await(`(box => box.top >= -1 && box.bottom <= innerHeight)(document.activeElement.closest(".drawing-bar input").getBoundingClientRect())`)
		b.Type(".drawing-bar input", name)
		b.Drag(drawing, "", [2]float64{0.1, 0.5}, [2]float64{0.9, 0.5})
		b.AwaitText(".shapes .name", name)
		b.Await(`!document.querySelector('img[src="x"]')`)
		thin := cameraStatus(t, e.address, "gate").Zones[0].Polygon
		require.InDeltaSlice(t, []float64{0.1, 0.5, 0.9, 0.5}, append(thin[0][:], thin[2][:]...), 0.02)

		b.Click("button", "Draw zone")
		b.Type(".drawing-bar input", name)
		for _, corner := range [][2]float64{{0.2, 0.3}, {0.8, 0.3}, {0.5, 0.9}} {
			b.Drag(drawing, "", corner, corner)
		}
		b.Click("button", "Save")
		b.AwaitText(".toast", "Two zones are named")
		b.CheckLayoutAndNames()
		b.Screenshot("drawing")
		b.Type(".drawing-bar input", "2"+kb.Enter) // the drawing is still there
		b.AwaitText(".shapes .name", name+"2")

		b.Click("aside li:has(.zone) button", "Edit")
		b.Eval(`document.querySelector(".drawing-bar input").select()`)
		b.Do(chromedp.KeyEvent("Path"))
		b.Drag(drawing, "", [2]float64{0.9, thin[2][1]}, [2]float64{0.9, 0.8})
		b.Click("button", "Save")
		b.AwaitText("aside", "It overlaps Path, which is as sensitive")
		b.Type(`input[name="Sensitivity in Path"]`, kb.ArrowRight)
		b.AwaitText("aside", "Where it overlaps Path, Path rules")
		b.Click("aside button", "Use the camera's")
		b.AwaitText("aside", "It overlaps Path, which is as sensitive")

		// By keyboard alone.
		b.Eval(`[...document.querySelectorAll("button")].find(button => button.textContent === "Draw mask").focus()`)
		b.Do(chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.ArrowLeft))
		b.Type(".drawing-bar .primary", kb.Enter)
		e.awaitMasks(5)
		require.Equal(t, [2]float64{0.29, 0.3}, cameraStatus(t, e.address, "gate").Ignore[4][0])
		require.Equal(t, http.StatusBadRequest, e.patch(`{"ignore": [[[0,0],[0.5,0.5],[1,1]]]}`))
		b.Screenshot("zones")

		// A new corner joins the nearest edge, and an old one can go.
		b.Click(`[aria-label="Edit Mask 5"]`, "")
		b.Drag(drawing, "", [2]float64{0.9, 0.5}, [2]float64{0.9, 0.5})
		b.Drag(drawing, "", [2]float64{0.29, 0.3}, [2]float64{0.29, 0.3})
		b.Click("button", "Remove the corner")
		b.Click("button", "Save")
		e.await("the new corner", func(s status) bool { return s.Ignore[4][1][0] > 0.85 && len(s.Ignore[4]) == 4 })
	})
}
