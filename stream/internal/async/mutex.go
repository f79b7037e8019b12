package async

import "sync"

// A Mutex is for a lock that is held while waiting for a server. Unlike with a [sync.Mutex], a
// test's made-up clock goes on while a goroutine waits for it. The zero value is unlocked.
type Mutex struct {
	made sync.Once
	held chan struct{}
}

// Lock waits for the mutex.
func (m *Mutex) Lock() {
	m.made.Do(func() { m.held = make(chan struct{}, 1) })
	m.held <- struct{}{}
}

// Unlock frees it.
func (m *Mutex) Unlock() { <-m.held }
