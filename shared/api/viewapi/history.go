package viewapi

import (
	"net/url"
	"time"

	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// narrowHistory reads the parameters that only a history takes.
func narrowHistory(s *view.Selection, query url.Values) (err error) {
	for name, bound := range map[string]*time.Time{"since": &s.Since, "until": &s.Until} {
		if text := query.Get(name); text != "" {
			if *bound, err = time.Parse(time.RFC3339, text); err != nil || bound.Unix() < 0 || bound.Year() >= 6000 {
				return problem.New(problem.InvalidRequest, "%s must be a time such as 2026-10-29T10:00:00Z, from 1970 to 5999, with any + written as %%2B", name)
			}
		}
	}
	writes := query.Get("writes")
	if s.OnlyWrites = writes == "true"; !s.OnlyWrites && writes != "false" && writes != "" {
		return problem.New(problem.InvalidRequest, "writes must be true or false")
	}
	return nil
}
