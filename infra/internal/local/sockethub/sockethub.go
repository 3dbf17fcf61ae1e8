// Package sockethub stands in for API Gateway's WebSocket API.
package sockethub

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// Path is where the hub is mounted.
const Path = "/_dev/socket"

// The first two are API Gateway's limits.
const (
	idleTimeout  = 10 * time.Minute
	lifetime     = 2 * time.Hour
	writeTimeout = 10 * time.Second
	// A client this many messages behind is cut off, and lists again.
	backlog = 4096
)

// Hub is the http.Handler for the sockets, a socket.Gateway and a notify.Pusher.
type Hub struct {
	sockets *socket.Sockets
	log     *logline.Log
	open    context.Context
	close   context.CancelFunc
	serving sync.WaitGroup

	mu      sync.Mutex
	clients map[string]*client
	owners  map[store.Owner]int
}

type client struct {
	outbox chan []byte
	hangUp context.CancelFunc
}

// New returns a hub that admits the holders of the sockets' tickets.
func New(sockets *socket.Sockets, log *logline.Log) *Hub {
	h := &Hub{sockets: sockets, log: log, clients: map[string]*client{}, owners: map[store.Owner]int{}}
	h.open, h.close = context.WithCancel(context.Background())
	return h
}

// Close hangs up on every client. Call it once no more can arrive.
func (h *Hub) Close() error {
	h.close()
	h.serving.Wait()
	return nil
}

func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.serving.Add(1)
	defer h.serving.Done()
	id := rand.Text()
	owner, admitted := h.connect(w, r, id)
	if !admitted {
		return
	}
	defer h.disconnect(id)

	// The client lists as soon as the handshake ends, so it must already be registered for pushes.
	ctx, hangUp := context.WithTimeout(h.open, lifetime)
	defer hangUp()
	c := &client{make(chan []byte, backlog), hangUp}
	defer h.join(id, owner, c)()
	// Any origin may connect: the ticket is the credential, and no cookie is.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	go c.discardInput(ctx, conn)
	c.write(ctx, conn)
}

func (h *Hub) connect(w http.ResponseWriter, r *http.Request, id string) (store.Owner, bool) {
	ctx, end := h.log.Begin(r.Context(), "socket")
	defer end()
	logline.Note(ctx, "route", "$connect")
	owner, err := h.sockets.Connect(ctx, id, r.URL.Query().Get(socket.TicketParameter))
	if err != nil {
		api.WriteError(w, r.WithContext(ctx), err)
	}
	return owner, err == nil
}

func (h *Hub) disconnect(id string) {
	ctx, end := h.log.Begin(context.Background(), "socket")
	defer end()
	logline.Note(ctx, "route", "$disconnect")
	logline.Fault(ctx, h.sockets.Disconnect(ctx, id))
}

func (h *Hub) join(id string, owner store.Owner, c *client) (leave func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clients[id] = c
	h.owners[owner]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.clients, id)
		if h.owners[owner]--; h.owners[owner] == 0 {
			delete(h.owners, owner)
		}
	}
}

// Push reads the table only for a user who has a socket open.
func (h *Hub) Push(ctx context.Context, owner store.Owner, messages []socket.Message) error {
	h.mu.Lock()
	listening := h.owners[owner] > 0
	h.mu.Unlock()
	if !listening {
		return nil
	}
	return socket.Pusher{Sockets: h.sockets, Gateway: h}.Push(ctx, owner, messages)
}

// Post never waits for the client.
func (h *Hub) Post(_ context.Context, id string, text []byte) error {
	return h.with(id, func(c *client) {
		select {
		case c.outbox <- text:
		default:
			c.hangUp()
		}
	})
}

// HangUp closes a connection.
func (h *Hub) HangUp(_ context.Context, id string) error {
	return h.with(id, func(c *client) { c.hangUp() })
}

func (h *Hub) with(id string, do func(*client)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	c, ok := h.clients[id]
	if !ok {
		return socket.ErrGone
	}
	do(c)
	return nil
}

func (c *client) write(ctx context.Context, conn *websocket.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case text := <-c.outbox:
			writing, cancel := context.WithTimeout(ctx, writeTimeout)
			err := conn.Write(writing, websocket.MessageText, text)
			cancel()
			if err != nil {
				return
			}
		}
	}
}

func (c *client) discardInput(ctx context.Context, conn *websocket.Conn) {
	defer c.hangUp()
	idle := time.AfterFunc(idleTimeout, c.hangUp)
	defer idle.Stop()
	for {
		_, message, err := conn.Reader(ctx)
		if err == nil {
			_, err = io.Copy(io.Discard, message)
		}
		if err != nil {
			return
		}
		idle.Reset(idleTimeout)
	}
}
