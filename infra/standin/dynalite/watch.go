package dynalite

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
)

// Watch returns an endpoint that shows each request to see, and then passes it
// on. It ends with the test.
func Watch(tb testing.TB, endpoint string, see func(*http.Request)) string {
	tb.Helper()
	target, err := url.Parse(endpoint)
	if err != nil {
		tb.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		see(r)
		forward.ServeHTTP(w, r)
	}))
	tb.Cleanup(server.Close)
	return server.URL
}
