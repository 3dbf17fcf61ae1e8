package worker

import (
	"sync"
	"time"
)

const (
	stallsBeforeRest = 3
	rest             = 30 * time.Second
)

// stalls pauses deliveries to a receiver that keeps timing out. Each try holds a worker for the
// whole time-out, so a busy deployment would otherwise spend Lambda's concurrency,
// which every function shares, on waiting.
type stalls struct {
	mu    sync.Mutex
	byURL map[string]stall
}

type stall struct {
	inARow int
	last   time.Time
}

func (s *stalls) resting(url string, now time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.byURL[url]
	return known.inARow >= stallsBeforeRest && now.Before(known.last.Add(rest))
}

func (s *stalls) note(url string, timedOut bool, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !timedOut {
		delete(s.byURL, url)
		return
	}
	if s.byURL == nil {
		s.byURL = map[string]stall{}
	}
	s.byURL[url] = stall{s.byURL[url].inARow + 1, now}
}
