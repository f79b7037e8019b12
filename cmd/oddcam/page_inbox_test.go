package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

// An inbox is an oddcam whose events are published by the test.
type inbox struct {
	t   *testing.T
	url string
	js  jetstream.JetStream
	// The n-th event starts n minutes after first.
	first time.Time
}

func startInbox(t *testing.T, first time.Time) inbox {
	address, server := rig.FreeAddress(t), rig.FreeAddress(t)
	startRun(t, "rtsp://"+rig.FreeAddress(t), "--camera", "gate", "--listen", address, "--nats-listen",
		server).awaitStates("gate", "offline")
	conn, err := nats.Connect(server)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return inbox{t, "http://" + address, js, first}
}

// publish stores some events. The 7th is the rarest, and the 9th and 10th repeat the 8th.
func (i inbox) publish(from, to int) {
	for n := from; n <= to; n++ {
		a := alert.Anomaly{
			Camera: "gate", EventID: strconv.Itoa(n), StartedAt: i.first.Add(time.Duration(n) * time.Minute), Score: 2,
			Reason: alert.Reason{Kind: "too_fast", Text: fmt.Sprintf("event %d.", n)},
		}
		switch n {
		case 7:
			a.Reason.UnseenSeconds, a.Labels = 3600, []string{"truck"}
			a.Reason.Text += strings.Repeat(" It goes on.", 9)
		case 9, 10:
			a.Repeat = n - 8
		}
		m := a.End(a.StartedAt.Add(12 * time.Second))
		data, err := json.Marshal(m)
		require.NoError(i.t, err)
		_, err = i.js.PublishAsync(m.Subject(), data, jetstream.WithStallWait(rig.Patience))
		require.NoError(i.t, err)
	}
	<-i.js.PublishAsyncComplete()
}

func TestTheMorningsReview(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		i := startInbox(t, time.Now().Add(-3*time.Hour))
		i.publish(1, 70)
		b.Open(i.url + "/#/events")
		b.AwaitText(".pages", "1–50 of 68")
		b.AwaitText(".event", "12 seconds")
		b.AwaitText(".axis", "70 events. Not watching: ")
		b.Await(`document.title === "(70) oddcam" && document.querySelector(".ticks .gap")`)
		b.CheckLayoutAndNames()
		b.Screenshot("inbox")

		b.Do(chromedp.KeyEvent("j"))
		b.AwaitText("dialog h2", "Event 70.")
		b.Do(chromedp.KeyEvent("j"))
		b.AwaitText("dialog h2", "Event 69.")
		b.Do(chromedp.Reload())
		b.AwaitText("dialog h2", "Event 69.")
		b.Do(chromedp.KeyEvent(kb.Escape))
		b.Await(`!location.hash.includes("event=") && document.querySelectorAll(".events .seen").length === 2`)

		// Neither an arrival, a reload nor going back moves the list.
		const stayed = `scrollY === 800 && document.querySelector(".event")`
		b.Eval(`dispatchEvent(new WheelEvent("wheel")); scrollTo(0, 800)`) // only a user overrides the way back
		i.publish(71, 71)
		b.AwaitText(".arrivals", "Show 1 more event")
		b.Await(stayed + `.textContent.includes("Event 70.") && history.state.scroll === 800`)
		b.Do(chromedp.Reload())
		b.Await(stayed)
		b.Eval(`document.getElementById("to-cameras").click()`)
		b.AwaitText("h1", "Cameras")
		b.Eval(`history.back()`)
		b.Await(stayed + ` && document.querySelector(".inbox")`)

		b.Click(".event", "Event 22.")
		b.AwaitText("dialog h2", "Event 22.")
		b.Do(chromedp.KeyEvent(kb.ArrowRight))
		b.AwaitText("dialog h2", "Event 21.")
		b.Click("dialog button", "Close")
		b.AwaitText(".pages", "51–69 of 69")
		b.Click(".events .badge", "3 times")
		b.AwaitText(".pages", "1–3 of 3")

		b.Open(i.url + "/#/events/gate")
		b.Await(`document.querySelector('select[name="camera"]').value === "gate"`)
		b.Type(`select[name="order"]`, "R")
		b.AwaitText(".events li:first-child", "Event 7.")
		b.Type(`select[name="label"]`, "V")
		b.AwaitText(".pages", "1–1 of 1")
		b.Type(`select[name="span"]`, "B")
		b.Eval(`(field => (field.value = "2020-01-01", field.onchange()))(document.querySelector('input[name="to"]'))`)
		b.AwaitText(".empty", "No events")
		b.Do(chromedp.Reload())
		b.Await(`document.querySelector('input[name="to"]').value === "2020-01-01" && document.querySelector('select[name="order"]').value === "rarity"`)

		b.Open(i.url + "/#/events?show=new")
		b.Click("button", "Mark all as seen")
		b.AwaitText(".empty", "No events")
		i.publish(72, 72)
		b.AwaitText(".event", "Event 72.")
		b.Await(`document.title === "(1) oddcam"`)
	})
}

func TestWhatWasSeenIsKeptForEachEvent(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		i := startInbox(t, time.Now().Add(-10*time.Hour))
		i.publish(1, 9)
		i.publish(11, 425)
		awaitNew := func(n int) { b.Await(fmt.Sprintf(`document.title === "(%d) oddcam"`, n)) }
		b.Open(i.url + "/#/events")
		b.AwaitText(".pages", "1–50 of 423")
		for n := 425; n > 372; n-- { // over the end of a page
			b.Do(chromedp.KeyEvent("j"))
			b.AwaitText("dialog h2", fmt.Sprintf("Event %d.", n))
		}
		awaitNew(371)
		b.Open("about:blank")
		b.Open(i.url + "/#/events?show=new")
		b.AwaitText(".pages", "1–50 of 370")
		b.AwaitText(".events li:first-child", "Event 372.")

		// An event leaves no step in the history.
		b.Click(".event", "Event 372.")
		b.AwaitText("dialog h2", "Event 372.")
		steps := b.Number("history.length")
		for _, name := range []string{"Event 371.", "Event 370."} {
			b.Click("dialog button", "Close")
			b.Await(`!document.querySelector("dialog")`)
			b.Click(".event", name)
			b.AwaitText("dialog h2", name)
		}
		require.InDelta(t, steps, b.Number("history.length"), 0)
		b.Click("dialog button", "Close")
		b.Click(".ticks button:nth-child(3)", "")
		awaitNew(367)

		// Each repeat is seen by itself, and a new one makes its row new.
		b.Open(i.url + "/#/events?group=8")
		b.Click(".event", "Event 8.")
		awaitNew(366)
		b.Open(i.url + "/#/events?size=1000")
		b.AwaitText(".events li:has(> .badge:not([hidden]))", "1 new")
		b.Open(i.url + "/#/events?camera=yard")
		b.Click("button", "Mark all as seen")
		b.AwaitText(".toast", "None of these is new")
		b.Open(i.url + "/#/events?camera=gate")
		b.Click("button", "Mark all as seen")
		b.Await(`document.title === "oddcam"`)
		i.publish(10, 10)
		b.Open(i.url + "/#/events?show=new")
		b.AwaitText(".event", "Event 10.")
		b.Click("header button", "Undo")
		awaitNew(367)
	})
}

func TestANightRunsOverMidnight(t *testing.T) {
	onBothScreens(t, func(t *testing.T, b *rig.Browser) {
		i := startInbox(t, time.Date(2026, 3, 2, 21, 0, 30, 0, time.Local))
		i.publish(1, 600)
		for _, dates := range []string{"from=2026-03-02", "to=2026-03-03", "from=2026-03-02&to=2026-03-02"} {
			b.Open("about:blank")
			b.Open(i.url + "/#/events?span=between&from_time=22:00&to_time=06:00&" + dates)
			b.AwaitText(".pages", "1–50 of 480")
		}
		b.AwaitText(".axis .scale", "2:00")
		b.Click(".axis summary", "480 events")
		b.AwaitText(".axis li", "5 events from ")
		b.CheckLayoutAndNames()
		b.Screenshot("night")
	})
}

func TestTheInboxPagesThroughThousandsOfEvents(t *testing.T) {
	t.Parallel()
	events, total := 4000, "3,998"
	if soaking {
		events, total = 20_000, "19,998"
	}
	i, b := startInbox(t, time.Now().Add(-time.Duration(events+10)*time.Minute)), rig.StartBrowser(t)
	// The sum is over the largest answer to each kind of request.
	loaded := func(total string) float64 {
		b.Open("about:blank")
		b.Open(i.url + "/#/events")
		b.AwaitText(".pages", "1–50 of "+total)
		b.AwaitText(".axis", "events. ")
		return b.Number(`Object.values(Object.groupBy(performance.getEntriesByType("resource"), r => r.name.split("?")[0]))
			.reduce((sum, all) => sum + Math.max(...all.map(r => r.decodedBodySize)), 0)`)
	}
	i.publish(events-1999, events)
	few := loaded("2,000")
	i.publish(1, events-2000)
	require.InEpsilon(t, few, loaded(total), 0.01)

	b.Type(`select[name="size"]`, "1")
	b.AwaitText(".pages", "1–1000 of")
	b.Eval(`window.listed = new Set();
		new MutationObserver(() => {
			for (const title of document.querySelectorAll(".event b")) listed.add(title.textContent);
			if (document.querySelector(".pages span").textContent.includes("–" + listed.size + " of"))
				document.querySelector(".pages button:last-child").click();
		}).observe(document.querySelector(".pages span"), {childList: true});
		document.querySelector(".pages span").append("");`)
	rig.AwaitFor(t, 5*time.Minute, "the last page", func() bool { return b.Number("listed.size") == float64(events-2) })
	b.AwaitText(".event", "Event 1.")
}

func TestStepsGoThroughRepeatsAndNothingMovesUnderAFinger(t *testing.T) {
	t.Parallel()
	i, b := startInbox(t, time.Now().Add(-3*time.Hour)), rig.StartBrowser(t)
	b.BecomePhone()
	i.publish(1, 30)
	b.Open(i.url + "/#/events")
	b.Click(".event", "Event 11.")
	const buttons = `[...document.querySelectorAll("dialog button")].reduce((sum, e) => sum + e.getBoundingClientRect().top, 0)`
	b.AwaitText("dialog h2", "Event 11.")
	before := b.Number(buttons)
	for _, step := range []string{"Next 10", "Next 9", "Next 8", "Next 7", "Previous 8", "Next 7"} {
		button, event, _ := strings.Cut(step, " ")
		b.Click("dialog button", button)
		b.AwaitText("dialog h2", "Event "+event+".")
		require.InDelta(t, before, b.Number(buttons), 0)
	}
	b.Screenshot("long-title")
	b.Click("dialog button", "Delete")
	b.Click("dialog button", "Delete it for good")
	call(t, "DELETE", i.url+"/api/events/12", "")
	b.Await(`scrollY > 0 && !/Event (7|12)\./.test(document.querySelector(".events").textContent)`)
}
