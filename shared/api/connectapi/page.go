package connectapi

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const (
	// Where there is a fallback, an opener that takes the message closes this window.
	script = `const { message, origins, fallback } = document.body.dataset;
history.replaceState(null, "", location.pathname);
for (const origin of JSON.parse(origins)) window.opener?.postMessage(JSON.parse(message), origin);
if (fallback) setTimeout(() => location.replace(fallback), window.opener ? 1500 : 0);
else if (window.opener) window.close();
else document.querySelector("h1").textContent = "The account was not connected";`
	style = `:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 28rem; margin: 20vh auto 0; padding: 1.5rem; text-align: center }
h1 { font-size: 1.25rem }`
	page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Connect an account</title>
<style>%s</style>
<body data-message="%s" data-origins="%s" data-fallback="%s">
<main><h1>%s</h1><p>Close this window and go back to your conversation.</p></main>
<script>%s</script>
</body>
</html>
`
)

func (o outcome) writePage(w http.ResponseWriter, status int, origins []string, fallbackURL string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; script-src %s; style-src %s; base-uri 'none'; frame-ancestors 'none'", hashSource(script), hashSource(style)))
	w.WriteHeader(status)
	heading := "You are signed in"
	if o.Error != "" {
		heading = "The account was not connected"
	}
	attribute := func(value any) string { return html.EscapeString(string(jsonval.Of(value))) }
	_, _ = fmt.Fprintf(w, page, style, attribute(o), attribute(origins), html.EscapeString(fallbackURL), heading, script)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
