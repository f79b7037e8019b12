package rig

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// A place is where an element is on the screen. Points within it are in shares of its size.
type place map[string]float64

var middle = [2]float64{0.5, 0.5}

// locate brings the first element that has some text into view.
func (b *Browser) locate(selector, text string) place {
	b.t.Helper()
	b.AwaitText(selector, text)
	return run(b, chromedp.Evaluate[place]("(e => (e.scrollIntoView({block: 'center'}), e.getBoundingClientRect()))("+
		find(selector, text)+").toJSON()"))
}

func (p place) mouse(kind input.DispatchMouseEventType, at [2]float64, clicks int) chromedp.Action[chromedp.Void] {
	return chromedp.MouseEvent(kind, p["x"]+at[0]*p["width"], p["y"]+at[1]*p["height"], chromedp.ButtonLeft,
		chromedp.ClickCount(clicks))
}

// Drag presses and releases the mouse at points of an element.
func (b *Browser) Drag(selector, text string, from, to [2]float64) {
	b.t.Helper()
	p := b.locate(selector, text)
	b.Do(p.mouse("mousePressed", from, 1), p.mouse("mouseMoved", to, 1), p.mouse("mouseReleased", to, 1))
}

// Click clicks the middle of the first element that has some text. If the page shifts under
// the mouse, the click is held back and made again.
func (b *Browser) Click(selector, text string) {
	b.t.Helper()
	Await(b.t, "a click on "+selector+" "+text, func() bool {
		b.AwaitText(selector, text) // or the aim may be taken on a page that is being left
		b.Eval(`window.hit = 0; window.aim?.abort(); window.aim = new AbortController();
			addEventListener("click", click => {
				if (` + find(selector, text) + `?.contains(click.target)) hit = 1;
				else click.preventDefault(), click.stopPropagation();
			}, {capture: true, signal: aim.signal})`)
		b.Drag(selector, text, middle, middle)
		hit, hasLeft := b.check("!window.aim || (aim.abort(), hit)") // a new page has no aim
		return hit || hasLeft
	})
}

// DoubleClick calls between after the first of its two clicks.
func (b *Browser) DoubleClick(selector, text string, between func()) {
	b.t.Helper()
	p := b.locate(selector, text)
	b.Do(p.mouse("mousePressed", middle, 1), p.mouse("mouseReleased", middle, 1))
	between()
	p = b.locate(selector, text)
	b.Do(p.mouse("mousePressed", middle, 2), p.mouse("mouseReleased", middle, 2))
}

// Press holds the mouse down on an element during a call.
func (b *Browser) Press(selector string, at [2]float64, during func()) {
	b.t.Helper()
	p := b.locate(selector, "")
	b.Do(p.mouse("mousePressed", at, 1))
	during()
	b.Do(p.mouse("mouseReleased", at, 1))
}

// SwipeUp scrolls the page with a finger that starts on an element.
func (b *Browser) SwipeUp(selector string, from [2]float64) {
	b.t.Helper()
	p := b.locate(selector, "")
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		b.Do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
			_, err := cdp.Call(ctx, t, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
			return err
		}))
	}
	finger := &input.TouchPoint{X: p["x"] + from[0]*p["width"], Y: p["y"] + from[1]*p["height"]}
	touch("touchStart", finger)
	for range 6 {
		finger.Y -= 15
		touch("touchMove", finger)
	}
	b.Do(chromedp.Sleep(200 * time.Millisecond)) // a finger that is still moving would fling the page
	touch("touchEnd")
}
