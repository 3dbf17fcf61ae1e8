package width

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tapgate-dev/tapgate/infra/e2e/deployed"
	"github.com/tapgate-dev/tapgate/infra/standin/dynalite"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// account is a deployment of the real binaries, and its bill so far.
type account struct {
	stage
	*deployed.Deployment
	// live means that the user has a page open and the host a webhook receiver,
	// and that no two writes share a batch of the stream.
	live  bool
	table *tableMeter
	heard int // how many pushes the page has acted on
	// watching is whether the page shows the Undo line, and so reads its invocation again.
	watching bool

	mu   sync.Mutex
	used units
}

const briefAction = "  - {id: publish_soon, cardTimeoutSeconds: 1}\n"

func openAccount(b *testing.B, binaries deployed.Binaries, endpoint *url.URL, live bool) *account {
	a := &account{live: live, table: newTableMeter(endpoint), used: units{}}
	metered := httptest.NewServer(a.table)
	b.Cleanup(metered.Close)
	b.Setenv(dynalite.EndpointVariable, metered.URL)
	a.Deployment = deployed.Start(b, binaries)

	a.stage = stage{b: b, shape: shape{"shop", 0, rows(1), rows(1)}, admin: caller{client: a.Client, url: a.URL, bearer: a.Cloud.Secret(function.AdminKey)}}
	a.agent = a.admin
	a.agent.bearer = a.send(a.admin, "POST /v1/admin/keys", object{"kind": "agent"}).Text("key")
	a.stage = a.as("u_1", a.Cloud.Secret(function.UserTokenSecret))
	a.Mux.HandleFunc("POST /shop", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		a.charge(func(u units) { u.wait(outsideCallMS) })
		_, _ = w.Write(a.result)
	})
	a.send(a.admin, "PUT /v1/admin/apps/shop", a.manifest(a.URL)+briefAction)
	if live {
		a.Mux.HandleFunc("POST /webhook", func(http.ResponseWriter, *http.Request) {
			a.charge(func(u units) { u[webhooks]++; u.wait(outsideCallMS) })
		})
		a.send(a.admin, "PUT /v1/admin/webhooks/host", object{"url": a.URL + "/webhook"})
		ticket, err := url.Parse(a.send(a.user, "POST /v1/socket-tickets", nil).Text("url"))
		must(b, err)
		a.socketEvent("$connect", ticket.Query().Get("ticket"))
	}
	return a
}

func (a *account) charge(add func(units)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	add(a.used)
}

func (a *account) event(name string, event any) {
	text, err := json.Marshal(event)
	must(a.b, err)
	reply, err := a.Invoke(a.b.Context(), name, text)
	must(a.b, err)
	if strings.Contains(string(reply), "itemIdentifier") {
		a.b.Fatalf("%s failed: %s", name, reply)
	}
}

func (a *account) socketEvent(route, ticket string) {
	a.event("socket", events.APIGatewayWebsocketProxyRequest{
		QueryStringParameters: map[string]string{"ticket": ticket},
		RequestContext:        events.APIGatewayWebsocketProxyRequestContext{RouteKey: route, ConnectionID: "page", ConnectedAt: time.Now().UnixMilli()},
	})
}

// settle does all that follows a request, but for its timers.
func (a *account) settle(r reply) reply {
	for {
		records := a.Cloud.TakeChanges().Records
		a.charge(func(u units) { u[streamRecords] += float64(len(records)) })
		for rest, size := records, len(records); len(rest) > 0; rest = rest[size:] {
			if a.live {
				size = 1
			}
			a.event("dispatch", events.DynamoDBEvent{Records: rest[:size]})
		}
		if a.deliver(0)+len(records) == 0 {
			a.readAsThePageDoes()
			return r
		}
	}
}

// deliver charges a receive and a delete for each message.
func (a *account) deliver(delay time.Duration) int {
	delivered, err := a.Deliver(a.b.Context(), delay)
	must(a.b, err)
	a.charge(func(u units) { u[queueRequests] += 2 * float64(delivered) })
	return delivered
}

// readAsThePageDoes makes the web SDK's read for each push.
func (a *account) readAsThePageDoes() {
	for pushes := a.Cloud.Pushes(); a.heard < len(pushes); a.heard++ {
		push := jsonval.Value(pushes[a.heard].Body)
		if card := jsonval.String(jsonval.Get(push, "card_id")); card != "" {
			a.send(a.user, "GET /v1/cards/"+card, nil)
		} else if a.watching {
			a.send(a.user, "GET /v1/invocations/"+jsonval.String(jsonval.Get(push, "invocation_id")), nil)
		}
	}
}

// bill is everything since the account was opened.
func (a *account) bill() units {
	u := a.table.total()
	a.charge(func(used units) { u.add(used, 1) })
	logs := a.Logs() // with Lambda's own START, END and REPORT lines
	u[logBytes] += float64(len(logs))
	for _, f := range function.All() {
		calls := float64(strings.Count(logs, `"msg":"`+f.Name+`"`))
		u[invocations] += calls
		u.wait(calls * ownWorkMS)
		if f.Trigger == function.HTTP {
			u[apiRequests] += calls
			u[logBytes] += calls * accessLogBytes
		}
	}
	for _, call := range a.Cloud.Calls() {
		if counted, ok := map[string]unit{"sqs:SendMessage": queueRequests, "execute-api:ManageConnections": socketMessages}[call.Action]; ok {
			u[counted]++
			u.wait(awsCallMS)
		}
	}
	return u
}
