package binaries

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/function"
)

// vaultManifest has one action for each way of running, and each takes and
// returns all that needs a permission: large values, files, an earlier number.
const vaultManifest = `
id: vault
name: Vault
url: $URL/vault
accounts:
  main: {label: Vault, authorizeUrl: $URL/vault/oauth/authorize, tokenUrl: $URL/vault/oauth/token, clientId: gate, clientSecret: "{{secret.CLIENT}}"}
actions:
  - id: at_once
    name: At once
    description: Runs in the request.
    input: &input
      type: object
      properties: {text: {type: string}, photo: {type: string, format: file}}
    undo: &undo {action: take_back, args: {text: /args/text, photo: /args/photo}}
  - {id: take_back, name: Take back, description: The inverse., input: *input}
  - {id: asks, name: Asks, description: Runs on a tap., input: *input, undo: *undo, confirm: always}
  - {id: slow, name: Slow, description: Runs in the worker., input: *input, undo: *undo, timeoutSeconds: 120, account: main}
  - {id: signed_in, name: Signed in, description: Runs once connected., input: *input, undo: *undo, account: main}
  - {id: brief, name: Brief, description: Its card lapses., input: *input, cardTimeoutSeconds: 1}
  - {id: doubtful, name: Doubtful, description: Ends unknown., input: *input, undo: *undo}
  - id: on_device
    name: On device
    description: Runs in the SDK.
    input: *input
    runs: client
    undo: {action: off_device, args: {text: /args/text, photo: /args/photo}}
  - {id: off_device, name: Off device, description: The inverse., input: *input, runs: client}
`

// large is too much for an item.
var large = strings.Repeat("large ", 6000)

func (s stage) addVault() {
	s.Mux.Handle("/vault/oauth/", http.StripPrefix("/vault/oauth", &oauth.Provider{
		Name: "Vault", ClientID: "gate", ClientSecret: "hush", RedirectURL: s.URL + function.CallbackPath,
		TokenLife: time.Second, Keep: oauth.InMemory(), // so short that each use refreshes it
	}))
	result := s.richResult()
	s.Mux.HandleFunc("POST /vault", func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			Action string
			Args   struct {
				Text  string
				Photo struct{ URL string }
			}
		}
		if json.NewDecoder(r.Body).Decode(&call) != nil || call.Args.Text != large || !s.downloads(call.Args.Photo.URL) {
			http.Error(w, `{"error": "the text or the photo did not arrive"}`, http.StatusBadRequest)
		} else if call.Action == "doubtful" {
			w.WriteHeader(http.StatusInternalServerError)
		} else {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(result)
		}
	})
	s.putApp(strings.ReplaceAll(vaultManifest, "$URL", s.URL))
	s.call(s.admin, "PUT /v1/admin/apps/vault/secrets/CLIENT", object{"value": "hush"})
}

func (s stage) downloads(url string) bool {
	response, err := s.Client.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, _, err = image.Decode(response.Body)
	return err == nil
}

func (s stage) richResult() object {
	return object{
		"text": large, "content": []object{{"type": "image", "mimeType": "image/png", "data": s.photo()}},
		"_meta": object{"chataway/card": object{"kind": "gallery", "title": "Kept", "body": large}},
	}
}

func (s stage) photo() []byte {
	var file bytes.Buffer
	s.must(png.Encode(&file, image.NewGray(image.Rect(0, 0, 1200, 900))))
	return file.Bytes()
}
