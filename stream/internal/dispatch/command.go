package dispatch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/notify"
)

// exitTemporary is the status by which a command asks to be tried until it works: EX_TEMPFAIL.
const exitTemporary = 75

// runCommand starts the program itself, with no shell. The notification is in its
// environment, and on its standard input as a CloudEvent.
func runCommand(ctx context.Context, n notify.Notifier, what Notification) error {
	event, err := cloudEvent(what)
	if err != nil {
		return err
	}
	fields := map[string]string{
		"TYPE": string(what.Type), "TITLE": what.Title, "TEXT": what.Text, "LINK": what.Link,
		"HELD_BACK": strconv.Itoa(what.HeldBack),
	}
	if m := what.Message; m != nil && m.Anomaly != nil {
		a := m.Anomaly
		fields["CAMERA"], fields["EVENT_ID"] = a.Camera, a.EventID
		fields["KIND"], fields["ZONES"] = a.Reason.Kind, strings.Join(a.Zones, "\n")
		fields["SCORE"] = fmt.Sprint(a.Score)
	} else if m != nil {
		fields["CAMERA"], fields["STATE"] = m.Status.Camera, m.Status.State
	}
	if len(what.Pictures) > 0 {
		dir, err := store.NewScratch()
		if err == nil { // a full disk costs only the picture
			defer dir.Remove()
			if path := filepath.Join(dir.Path, "snapshot.jpg"); os.WriteFile(path, what.Pictures[0], 0o600) == nil {
				fields["SNAPSHOT"] = path
			}
		}
	}

	command := exec.CommandContext(ctx, n.Command[0], n.Command[1:]...)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "ODDCAM_") || (n.Withheld != nil && n.Withheld.Contains(name))
	})
	for name, value := range fields {
		command.Env = append(command.Env, "ODDCAM_"+name+"="+strings.ReplaceAll(value, "\x00", ""))
	}
	command.Stdin = bytes.NewReader(event)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second
	if err := command.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if ctx.Err() != nil {
			return refusal{text: fmt.Sprint("the command did not end within ", sendTimeout), temporary: true}
		}
		return refusal{
			text: "the command failed: " + err.Error(), temporary: command.ProcessState.ExitCode() == exitTemporary,
		}
	}
	return nil
}
