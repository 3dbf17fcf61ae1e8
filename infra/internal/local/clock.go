package local

import (
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/text"
)

const maxAdvance = 366 * 24 * time.Hour

// clock is real time, plus however far it has been moved. That survives a
// restart, since going back would open windows that have closed.
type clock struct {
	path    string
	moving  sync.Mutex
	aheadMS atomic.Int64
}

func loadClock(path string) (*clock, error) {
	var aheadMS int64
	if err := readJSON(path, &aheadMS); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c := &clock{path: path}
	c.aheadMS.Store(aheadMS)
	return c, nil
}

func (c *clock) now() time.Time {
	return time.Now().Add(time.Duration(c.aheadMS.Load()) * time.Millisecond)
}

func (c *clock) advance(by time.Duration) error {
	c.moving.Lock()
	defer c.moving.Unlock()
	aheadMS := c.aheadMS.Load() + by.Milliseconds()
	if err := writeJSON(c.path, aheadMS); err != nil {
		return err
	}
	c.aheadMS.Store(aheadMS)
	return nil
}

// route lets the admin advance the clock, and calls moved after each change.
func (c *clock) route(moved func()) api.Route {
	return api.Route{Pattern: "POST /_dev/clock", Callers: auth.Admin, Handle: func(r *api.Request) (any, error) {
		var body struct {
			Seconds float64 `json:"advance_seconds"`
		}
		if err := r.Decode(&body); err != nil {
			return nil, err
		}
		if body.Seconds < 0 || body.Seconds > maxAdvance.Seconds() {
			return nil, problem.New(problem.InvalidRequest, "advance_seconds must be between 0 and a year")
		}
		err := c.advance(time.Duration(body.Seconds * float64(time.Second)))
		moved()
		return map[string]string{"now": text.Timestamp(c.now())}, err
	}}
}
