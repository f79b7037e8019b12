package pipeline

// A Console lets other goroutines steer a running [Camera] and look at it.
//
// Deprecated: Use [Monitor].
type Console = Monitor
