package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/oddcam/oddcam/stream/alert"
)

// A view is the fleet at one moment. Workers with the same view draw the same
// shares from it, so they seldom reach for the same camera.
type view struct {
	// held has the listed cameras of each worker that has a lease, and free the
	// rest. All are in the order of their IDs.
	held map[leaseKey][]string
	free []string
}

func (f *Fleet) look(ctx context.Context) (view, error) {
	if err := f.cameras.refresh(ctx); err != nil {
		return view{}, describe(camerasBucket, err)
	}
	// Claims come before leases, or that of a new worker might seem to have none.
	if err := f.claims.refresh(ctx); err != nil {
		return view{}, describe(claimsBucket, err)
	}
	workers, err := f.leases.list(ctx)
	if err != nil {
		return view{}, describe(leasesBucket, err)
	}
	v := view{held: map[leaseKey][]string{}}
	for _, key := range workers {
		v.held[key] = nil
	}
	for _, camera := range slices.Sorted(maps.Keys(f.cameras.entries)) {
		if f.cameras.value(camera) == "" || alert.CheckCamera(camera) != nil {
			continue
		}
		key := leaseKey(f.claims.value(camera))
		if held, alive := v.held[key]; alive {
			v.held[key] = append(held, camera)
		} else {
			v.free = append(v.free, camera)
		}
	}
	return v, nil
}

// quotas shares the cameras out in proportion to capacity. What rounding leaves
// goes first to workers that have it already, so that no camera moves for nothing.
func (v view) quotas() map[leaseKey]int {
	cameras, room := len(v.free), 0
	for key, held := range v.held {
		_, capacity := key.parts()
		cameras, room = cameras+len(held), room+capacity
	}
	cameras = min(cameras, room)

	quotas, left := map[leaseKey]int{}, cameras
	var roundedDown []leaseKey
	for key := range v.held {
		if _, capacity := key.parts(); capacity > 0 {
			quotas[key] = cameras * capacity / room
			left -= quotas[key]
			if cameras*capacity%room > 0 {
				roundedDown = append(roundedDown, key)
			}
		}
	}
	hasExtra := func(key leaseKey) int { return min(1, max(0, len(v.held[key])-quotas[key])) }
	slices.SortFunc(roundedDown, func(a, b leaseKey) int { return cmp.Or(hasExtra(b)-hasExtra(a), cmp.Compare(a, b)) })
	for _, key := range roundedDown[:left] {
		quotas[key]++
	}
	return quotas
}

// share returns a worker's quota, and the free cameras that are for it to claim.
func (v view) share(worker leaseKey) (quota int, toClaim []string) {
	quotas, free := v.quotas(), v.free
	for _, key := range slices.Sorted(maps.Keys(v.held)) {
		wanted := min(max(0, quotas[key]-len(v.held[key])), len(free))
		if key == worker {
			return quotas[key], free[:wanted]
		}
		free = free[wanted:]
	}
	return 0, nil
}

// A Roster says who has what.
type Roster struct {
	// Workers names those that hold a lease.
	Workers []string
	// Cameras has each camera's worker, or "" if it has none.
	Cameras map[string]string
}

// Unclaimed counts the cameras that have no worker.
func (r Roster) Unclaimed() (n int) {
	for _, worker := range r.Cameras {
		if worker == "" {
			n++
		}
	}
	return n
}

func (v view) roster() Roster {
	r := Roster{Cameras: map[string]string{}}
	for _, camera := range v.free {
		r.Cameras[camera] = ""
	}
	for key, held := range v.held {
		name, _ := key.parts()
		r.Workers = append(r.Workers, name)
		for _, camera := range held {
			r.Cameras[camera] = name
		}
	}
	slices.Sort(r.Workers)
	return r
}
