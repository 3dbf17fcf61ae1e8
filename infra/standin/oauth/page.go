package oauth

import (
	"fmt"
	"html"
	"net/http"
)

const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in to %[1]s</title>
<style>
  :root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
  main { max-width: 22rem; margin: 12vh auto 0; padding: 1.5rem }
  h1 { font-size: 1.4rem; line-height: 1.25 }
  small { display: block; margin-top: 2rem; color: light-dark(#555, #bbb) }
  form { display: flex; gap: .75rem; margin-top: 1.5rem }
  button { flex: 1; padding: .65rem; border: 1px solid #888; border-radius: .6rem; background: none; font: inherit; font-weight: 600; cursor: pointer }
  button[value=allow] { border-color: transparent; background: #0f7285; color: #fff }
</style>
<main>
  <h1>Let your assistant use your %[1]s account?</h1>
  <p>It asks for: <strong>%[2]s</strong></p>
  <form method="post">
    <button name="answer" value="deny">Deny</button>
    <button name="answer" value="allow">Allow</button>
  </form>
  <small>This is the demo’s own OAuth 2 provider, so it asks for no password.</small>
</main>
</html>
`

func writePage(w http.ResponseWriter, name, scope string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	_, _ = fmt.Fprintf(w, page, html.EscapeString(name), html.EscapeString(scope))
}
