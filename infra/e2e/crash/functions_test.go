package crash

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/deployed"
	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const processesPerFunction = 3

var functions = []string{"invoke", "respond-card", "undo", "withdraw", "read"}

func TestFunctionsThatAreKilledBehindAFaultyTableStayLinearizable(t *testing.T) {
	binaries := deployed.Build(t, append(functions, "admin")...)
	d, h := deployed.Start(t, binaries), newHistory()
	d.Mux.Handle("/shop", h)
	asAdmin(t, d, http.MethodPut, "/apps/shop", fmt.Sprintf(shopManifest, d.URL+"/shop"))
	agentKey := jsonval.String(jsonval.Get(asAdmin(t, d, http.MethodPost, "/keys", `{"kind": "agent"}`), "key"))

	proxy := &faultyProxy{history: h, test: t.Context(), table: d.Cloud}
	server := httptest.NewServer(proxy)
	defer proxy.late.Wait()
	defer server.Close()
	f := newFleet(func(name string) (*deployed.Process, error) {
		variables := d.Variables(name)
		variables[awsclient.DynamoDBEndpointVariable] = server.URL
		return binaries.Launch(t, name, variables)
	})

	l := &load{history: h, t: t, serve: f.serve, agentKey: agentKey, userToken: userToken(d.Cloud.Secret(function.UserTokenSecret))}
	l.send(*operations, *kills, func() {
		time.Sleep(rand.N(10 * time.Millisecond))
		h.count("kills in mid-request", f.killOne())
	})
	proxy.calm.Store(true)
	l.settle()
	if h.count("requests cut off", 0) == 0 {
		t.Error("no kill cut off a request")
	}
}

func asAdmin(t *testing.T, d *deployed.Deployment, method, path, body string) jsonval.Value {
	t.Helper()
	request := must.Get(http.NewRequestWithContext(t.Context(), method, d.URL+"/v1/admin"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+d.Cloud.Secret(function.AdminKey))
	response := must.Get(d.Client.Do(request))
	defer response.Body.Close()
	reply := must.Get(io.ReadAll(response.Body))
	if response.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s", method, path, reply)
	}
	return reply
}

// fleet is Lambda: it gives each request a process to itself, and replaces those that die.
type fleet struct {
	launch func(function string) (*deployed.Process, error)
	idle   map[string]chan *deployed.Process // nil stands for one that has yet to start

	mu   sync.Mutex
	busy map[*deployed.Process]bool // those that have served before, and so are past their start
}

func newFleet(launch func(string) (*deployed.Process, error)) *fleet {
	f := &fleet{launch: launch, idle: map[string]chan *deployed.Process{}, busy: map[*deployed.Process]bool{}}
	for _, name := range functions {
		f.idle[name] = make(chan *deployed.Process, processesPerFunction)
		for range processesPerFunction {
			f.idle[name] <- nil
		}
	}
	return f
}

func (f *fleet) serve(function string, request *http.Request) (_ *http.Response, err error) {
	p := <-f.idle[function]
	defer func() { f.idle[function] <- p }()
	warm := p != nil
	if warm {
		f.mark(p, true)
	} else if p, err = f.launch(function); err != nil {
		return nil, err
	}
	reply := httptest.NewRecorder()
	deployed.Gateway(p.Invoke)(reply, request)
	if killed := warm && !f.mark(p, false); killed || reply.Code == http.StatusBadGateway {
		p.Stop()
		p = nil
	}
	return reply.Result(), nil
}

// mark returns whether the process was busy.
func (f *fleet) mark(p *deployed.Process, busy bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	was := f.busy[p]
	if delete(f.busy, p); busy {
		f.busy[p] = true
	}
	return was
}

// killOne kills a process in the middle of a request, and returns how many it killed.
func (f *fleet) killOne() int {
	for range 1000 {
		f.mu.Lock()
		for p := range f.busy {
			defer f.mu.Unlock()
			delete(f.busy, p)
			p.Stop()
			return 1
		}
		f.mu.Unlock()
		time.Sleep(2 * time.Millisecond)
	}
	return 0
}
