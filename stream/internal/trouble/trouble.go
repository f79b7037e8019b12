// Package trouble logs when a fault begins and ends, not each time it is met.
package trouble

import "log/slog"

// A Log is of one fault. It is not safe for concurrent use.
type Log struct {
	log          *slog.Logger
	began, ended string
	present      bool
}

// New returns a log that says these two things.
func New(log *slog.Logger, began, ended string) Log { return Log{log: log, began: began, ended: ended} }

// Report notes how an attempt went.
func (l *Log) Report(err error) {
	switch {
	case err != nil && !l.present:
		l.log.Error(l.began, "error", err)
	case err == nil && l.present:
		l.log.Info(l.ended)
	}
	l.present = err != nil
}
