package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// A Browser is a tab of headless Chromium.
type Browser struct {
	t   *testing.T
	ctx context.Context
}

// chromium is the one process that all tests share.
var chromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	stop  func()
}

func startChromium() {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.IgnoreCertErrors,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(Patience))
	// The shell is the same engine with no windows to draw. It would outlive a kill of Debian's script for it.
	if shell, err := exec.LookPath("/usr/lib/chromium/chromium-headless-shell"); err == nil {
		options = append(options, chromedp.ExecPath(shell))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
	chromium.stop = func() {
		stop()
		release()
	}
}

// StopChromium ends the process, if any test has started it.
func StopChromium() {
	if chromium.stop != nil {
		chromium.stop()
	}
}

// StartBrowser opens a window with cookies and storage of its own. A script's exception, or anything
// that the page's own security policy blocks, fails the test.
func StartBrowser(t *testing.T) *Browser {
	chromium.start.Do(startChromium)
	if errors.Is(chromium.err, exec.ErrNotFound) {
		t.Skip("needs Chromium, which make test installs on Debian")
	}
	require.NoError(t, chromium.err)
	ctx, stop := chromedp.NewContext(chromium.ctx, chromedp.WithNewBrowserContext())
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 820)))
	var faults Output
	console := chromedp.Console(ctx)
	go func() {
		for m := range console {
			if m.IsException() || m.Source == "security" {
				fmt.Fprintln(&faults, m)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		require.Empty(t, faults.String())
	})
	return &Browser{t, ctx}
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return value
}

// Do runs some actions.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	run(b, chromedp.Steps(actions...))
}

// Type types into an element.
func (b *Browser) Type(selector, keys string) {
	b.t.Helper()
	b.Do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Await waits until a JavaScript expression is true.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	Await(b.t, expression, func() bool {
		holds, _ := b.check(expression)
		return holds
	})
}

// check reports whether an expression is true, or else that the page was left as it was evaluated.
func (b *Browser) check(expression string) (holds, hasLeft bool) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, Patience)
	defer cancel()
	holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
	if _, hasLeft = errors.AsType[*cdproto.Error](err); !hasLeft {
		require.NoError(b.t, err)
	}
	return holds, hasLeft
}

// AwaitText waits until an element has some text.
func (b *Browser) AwaitText(selector, text string) { b.t.Helper(); b.Await(find(selector, text)) }

func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q))",
		selector, text)
}

// Open goes to a URL.
func (b *Browser) Open(url string) { b.t.Helper(); b.Do(chromedp.Navigate(url)) }

// Eval runs some JavaScript.
func (b *Browser) Eval(script string) {
	b.t.Helper()
	b.Do(chromedp.Evaluate[chromedp.Void](script + "; undefined"))
}

// Number returns the value of a JavaScript expression.
func (b *Browser) Number(expression string) float64 {
	b.t.Helper()
	return run(b, chromedp.Evaluate[float64](expression))
}

// BecomePhone gives the tab a phone's screen.
func (b *Browser) BecomePhone() {
	b.Do(chromedp.EmulateViewport(375, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// CheckLayoutAndNames fails if the page is wider than the screen, or if a control cannot be
// reached by keyboard or has no name for a screen reader.
func (b *Browser) CheckLayoutAndNames() {
	b.t.Helper()
	b.Await(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`)
	require.Empty(b.t, run(b, chromedp.Evaluate[[]string](`
		[...document.querySelectorAll("a, button, input, select, video")]
		.filter(e => e.checkVisibility() && (e.tabIndex < 0 || !(e.ariaLabel || (e.labels?.[0] ?? e).textContent.trim())))
		.map(e => e.outerHTML)`)))
}

// Screenshot saves one to the folder that ODDCAM_SCREENSHOTS names, if any.
func (b *Browser) Screenshot(name string) {
	if dir := os.Getenv("ODDCAM_SCREENSHOTS"); dir != "" {
		time.Sleep(time.Second / 2) // for pictures to arrive
		png := run(b, chromedp.FullScreenshot(100))
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, filepath.Base(b.t.Name())+"-"+name+".png"), png, 0o600))
	}
}
