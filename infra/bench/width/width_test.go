package width

import (
	"crypto/rand"
	"flag"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"
	"time"
)

var only = flag.String("only", "", "time only the rows whose names match this pattern")

// A cell is the median of some runs, after one that is not counted.
const (
	fewestRuns, mostRuns = 5, 41
	timePerCell          = 300 * time.Millisecond
)

// bench is a server with an app of each shape.
type bench struct {
	*dev
	apps                             string // their base URL
	small, wide, largeArgs, largeOut shape
}

// row times one thing. It may prepare, and returns the reply that counts.
type row struct {
	name string
	run  func(stage) reply
}

// column sets the stage for one cell.
type column struct {
	name  string
	stage func() stage
}

func BenchmarkWidth(b *testing.B) {
	w := &bench{
		dev:       buildDev(b),
		small:     shape{"small", 6, rows(1), rows(1)},
		wide:      shape{"wide", 500, rows(1), rows(1)},
		largeArgs: shape{"args", 6, rows(127 << 10), rows(1)},
		largeOut:  shape{"result", 6, rows(1), rows(2<<20 - 1<<10)},
	}
	mux := http.NewServeMux()
	apps := httptest.NewServer(mux)
	defer apps.Close()
	w.apps = apps.URL
	w.start()
	for _, s := range []shape{w.small, w.wide, w.largeArgs, w.largeOut} {
		s.serve(mux)
		admin := w.stage(s)
		admin.send(admin.admin, "PUT /v1/admin/apps/"+s.app, s.manifest(w.apps))
		admin.send(admin.admin, "PUT /v1/admin/apps/"+s.app+"-more", s.moreManifest(w.apps))
		admin.send(admin.admin, "PUT /v1/admin/apps/"+s.app+"-mcp", s.mcpManifest(w.apps))
	}

	table("By size, ms", sizeRows(), w.column("Small", w.small), w.column("500 actions", w.wide),
		w.column("128 KB of arguments", w.largeArgs), w.column("2 MB result", w.largeOut))
	table("By catalogue, ms", w.catalogueRows(), w.column("6 actions", w.small), w.column("500 actions", w.wide))
	w.timeTheRest()
	w.timeHistory()
}

// stage is that of a new user.
func (w *bench) stage(s shape) stage { return w.stageFor(s, rand.Text()) }

func (w *bench) stageFor(s shape, user string) stage {
	return stage{
		shape: s, b: w.b,
		agent: caller{client: httpClient, url: w.URL, bearer: w.AgentKey},
		admin: caller{client: httpClient, url: w.URL, bearer: w.AdminKey},
	}.as(user, w.UserTokenSecret)
}

func (w *bench) column(name string, s shape) column {
	return column{name, func() stage { return w.stage(s) }}
}

func wanted(name string) bool { return regexp.MustCompile("(?i)" + *only).MatchString(name) }

func anyWanted(rows []row) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return wanted(r.name) })
}

func table(title string, rows []row, columns ...column) {
	if !anyWanted(rows) {
		return
	}
	heading := []any{title}
	for _, c := range columns {
		heading = append(heading, c.name)
	}
	printHeading(heading...)
	for _, r := range rows {
		if !wanted(r.name) {
			continue
		}
		cells := []any{r.name}
		for _, c := range columns {
			s := c.stage()
			cells = append(cells, percentile(repeat(func() time.Duration { return r.run(s).took }), 50))
		}
		printRow(cells...)
	}
}

func repeat(run func() time.Duration) (times []time.Duration) {
	run()
	for began := time.Now(); len(times) < fewestRuns || len(times) < mostRuns && time.Since(began) < timePerCell; {
		times = append(times, run())
	}
	return times
}

func timed(work func()) reply {
	began := time.Now()
	work()
	return reply{took: time.Since(began)}
}

// after prepares once for each user, and not for each run.
func after(prepare func(stage) reply, run func(stage, reply) reply) func(stage) reply {
	prepared := map[string]reply{}
	return func(s stage) reply {
		if _, ok := prepared[s.id]; !ok {
			prepared[s.id] = prepare(s)
		}
		return run(s, prepared[s.id])
	}
}
