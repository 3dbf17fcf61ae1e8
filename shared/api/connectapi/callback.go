package connectapi

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/account"
	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// outcome is what the provider sent the user back with: a code or an error.
type outcome struct {
	Type  string `json:"type"`
	State string `json:"state"`
	Code  string `json:"code,omitempty"`
	Error string `json:"error,omitempty"`
	// Fragment is the return URL's own, which the outcome displaces.
	Fragment string `json:"fragment,omitempty"`
}

// popupMark, at the start of a return URL's fragment, says that the flow runs in
// a popup. The outcome is then offered to its opener first, and goes to the URL
// only if no opener takes it, as when the provider's Cross-Origin-Opener-Policy
// has cut the two apart.
const popupMark = "tapgate_popup"

// callback only passes the code on to the user's own page. It cannot finish the
// flow, because nothing here says who holds the browser.
func (h handlers) callback(r *api.Request) (any, error) {
	query := r.URL.Query()
	result := outcome{Type: "tapgate.connect", State: query.Get("state"), Error: errorCode(query)}
	status := http.StatusOK
	returnURL, err := h.accounts.Returning(r.Context(), result.State, query.Get("iss"))
	switch {
	case errors.Is(err, problem.NotFound):
		status, result.Error = http.StatusNotFound, "expired"
	case errors.Is(err, account.ErrIssuer):
		status, result.Error = http.StatusBadRequest, "wrong_issuer"
	case err != nil:
		return nil, err
	case result.Error == "":
		result.Code = query.Get("code")
	}
	returnURL, result.Fragment, _ = strings.Cut(returnURL, "#")
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Referrer-Policy", "no-referrer")
		switch {
		case returnURL == "":
			result.writePage(w, status, h.accounts.Origins(), "")
		case strings.HasPrefix(result.Fragment, popupMark):
			result.writePage(w, status, h.accounts.Origins(), result.at(returnURL))
		default:
			status = http.StatusSeeOther
			w.Header().Set("Location", result.at(returnURL))
			w.WriteHeader(status)
		}
		r.Note("status", status)
	}), nil
}

// errorCode keeps a provider's error to the shape of a code, so that a link
// cannot put a sentence on the host's page.
func errorCode(query url.Values) string {
	code := query.Get("error")
	switch {
	case code == "" && query.Get("code") != "":
		return ""
	case code == "" || len(code) > 64 || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") != "":
		return "server_error"
	}
	return code
}

// at puts the outcome in the fragment, which a browser sends to no server.
func (o outcome) at(returnURL string) string {
	fragment := url.Values{"tapgate_state": {o.State}}
	if o.Error != "" {
		fragment.Set("tapgate_error", o.Error)
	} else {
		fragment.Set("tapgate_code", o.Code)
	}
	if o.Fragment != "" {
		fragment.Set("tapgate_fragment", o.Fragment)
	}
	return returnURL + "#" + fragment.Encode()
}
