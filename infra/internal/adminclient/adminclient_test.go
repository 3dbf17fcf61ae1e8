package adminclient_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/internal/adminclient"
)

func TestAKeyTravelsInTheClearOnlyOnThisMachine(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://tapgate.example": true, "http://127.0.0.1:8787": true, "http://localhost:8787": true, "http://[::1]:8787": true,
		"http://tapgate.example": false, "http://127.0.0.1.example": false, "tapgate.example": false,
	} {
		if _, err := adminclient.New(address, "key"); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestDeleteUserGoesOnUntilNothingIsLeft(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			http.Error(w, `{"code": "unavailable", "detail": "there is more"}`, http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, `{"deleted":3}`)
	}))
	defer server.Close()
	client, _ := adminclient.New(server.URL, "key")
	var progress strings.Builder
	if reply, err := client.DeleteUser(t.Context(), "u_1", &progress); string(reply) != `{"deleted":3}` || progress.String() != "there is more\n" {
		t.Errorf("got %s, %v, after %q", reply, err, progress.String())
	}
}

func TestAnIDThatAGatewayWouldChangeIsNeverSentInAPath(t *testing.T) {
	var got []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = append(got, r.RequestURI)
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	client, _ := adminclient.New(server.URL, "key")
	for _, id := range []string{"shop?", "shop/secrets/A", "shop#", "sho%70", "shop ", "..", ".", ""} {
		if _, err := client.Do(t.Context(), http.MethodDelete, adminclient.Path("admin/apps/%s/actions/add", id), nil); err == nil {
			t.Errorf("%q was taken as an id", id)
		}
	}
	if _, err := client.Do(t.Context(), http.MethodDelete, adminclient.Path("admin/apps/%s/actions/%s", "my-shop", "cart.add_1"), nil); err != nil {
		t.Error(err)
	}
	if _, err := client.DeleteUser(t.Context(), "alice?x/..", io.Discard); err != nil {
		t.Error(err)
	}
	if want := "/v1/admin/apps/my-shop/actions/cart.add_1 /v1/admin/users?id=alice%3Fx%2F.."; strings.Join(got, " ") != want {
		t.Errorf("the server got %q", got)
	}
}
