package limits_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/tapgate-dev/tapgate/infra/e2e/deployed"
)

const head = "id: shop\nname: Shop\nurl: https://shop.example\nactions:\n"

func testManifestLimits(s *stage) {
	actions := func(n int) string {
		return head + numbered(n, "- {id: a#, input: {properties: {p#: {type: string, pattern: '^[a-z]{1,99}#?$'}, q: {type: integer}}}}", "\n")
	}
	s.put("shop", actions(500)).Want("action_count", "500")
	s.put("shop", actions(501)).Refused(422, "invalid_manifest").Mentions("detail", "500")

	stored := s.admin.Get("/v1/admin/apps/shop").Text("manifest")
	const description = `"id":"a0","description":"%s"`
	padded := func(size int) string {
		padding := strings.Repeat("x", size-len(stored)+len(`"id":"a0"`)-len(description)+len("%s"))
		return strings.Replace(stored, `"id":"a0"`, fmt.Sprintf(description, padding), 1)
	}
	s.put("shop", padded(300*kb)).OK()
	s.put("shop", padded(300*kb+1)).Refused(413, "too_large").Mentions("detail", "300 KB")
	s.invoke("shop", "a499", `{"p499":"a499"}`).Want("state", "waiting")
}

func testHostileManifests(s *stage) {
	elsewhere := s.serve(func(_ http.ResponseWriter, r *http.Request) { s.Errorf("%s was fetched", r.URL) })
	input := func(schema string) string { return head + "- {id: a, input: " + schema + "}" }
	asJSON := func(actions string) string {
		return `{"id":"shop","name":"Shop","url":"https://shop.example","actions":[` + actions + "]}"
	}
	repeat := strings.Repeat
	for _, manifest := range []string{
		input(`{$ref: "` + elsewhere + `/schema"}`),
		input(`{$schema: "` + elsewhere + `/draft"}`),
		input(`{$id: "` + elsewhere + `/base", properties: {v: {$ref: "other"}}}`),
		head + "- !include " + elsewhere,
		input(`{$ref: "#/$defs/d0", $defs: {` + strings.ReplaceAll(numbered(40, `d#: {allOf: [{$ref: "@/$defs/d+"}, {$ref: "@/$defs/d+"}]}`, ","), "@", "#") + `, d40: {}}}`),
		input(`{allOf: [` + numbered(90_000, "{}", ",") + `]}`),
		"x-0: &a0 []\n" + numbered(40, "x-+: &a+ [*a#, *a#, *a#, *a#, *a#, *a#, *a#, *a#, *a#]", "\n"),
		"x-a: &a {" + numbered(1900, "k#: 1", ",") + "}\nx-b: [" + repeat("{<<: *a}, ", 28000) + "]",
		"x-a: &a {" + numbered(1900, "k#: 1", ",") + "}\nx-b: {<<: [" + repeat("*a,", 90000) + "]}",
		"a: " + nested(150_000, ""),
		repeat(`{"a":`, 50_000),
		repeat("- ", 150_000) + "a",
		repeat("-\n", 150_000),
		repeat("---\n", 75_000),
		"a: " + repeat("!t ", 100_000) + "b",
		"a: {" + repeat("b,", 150_000) + "}",
		"id: [" + repeat("1,", 150_000) + "]",
		"id: [" + repeat("[],", 100_000) + "]",
		repeat("k", 1900) + ": [" + repeat("1,", 140_000) + "]",
		`{"id":[` + repeat("1,", 150_000) + "1]}",
		"id: [" + repeat("1,", 59_000) + "]",
		"id: " + nested(60, repeat("1,", 59_000)),
		repeat("k", 190) + ": [" + repeat("1,", 59_000) + "]",
		repeat("k", 1900) + ": [" + repeat("1,", 59_000) + "]",
		"id: [" + repeat("?,", 29_000) + "]",
		"id: {" + repeat("b,", 59_000) + "}",
		"id: [\n" + repeat("1, #\n", 29_000) + "]",
		repeat("a: *a\n", 29_000),
		"id: " + repeat("*a*a&a|", 40_000),
		asJSON(`{"id":"a","input":{"anyOf":[` + numbered(1900, `{"pattern":"#`+repeat("a{1,999}", 9)+`"}`, ",") + "]}}"),
		asJSON(numbered(45, `{"id":"a#","input":{"title":"t#","allOf":[`+numbered(1990, "{}", ",")+"]}}", ",")),
		asJSON(numbered(45, `{"id":"a#","input":{"title":"t#","$ref":"x","allOf":[`+numbered(1990, "{}", ",")+"]}}", ",")),
		asJSON(numbered(500, `{"id":"a#","input":{"title":"t#","properties":{`+numbered(4, `"p#":{"pattern":"#`+repeat("a{1,999}", 9)+`"}`, ",")+"}}}", ",")),
	} {
		s.put("shop", manifest).Refused(422, "invalid_manifest")
	}
}

const saved = `# The café's actions
id: cafe
name: Café Zoë   # as users see it
url: https://cafe.example
x-count: &count {type: integer, minimum: 1}
actions:
  - &order
    id: order
    confirmTemplate: Order {{n}} × crème brûlée
    input: {properties: {n: *count}}
  - <<: *order
    id: reorder
`

func testManifestsAsSaved(s *stage) {
	dir := s.TempDir()
	command, file := deployed.BuildCommand(s, dir), filepath.Join(dir, "café.yaml")
	apply := func(text string) (string, error) {
		s.must(os.WriteFile(file, []byte(text), 0o600))
		cmd := exec.CommandContext(s.Context(), command, "apply", file)
		cmd.Env = []string{"TAPGATE_URL=" + s.admin.URL, "TAPGATE_ADMIN_KEY=" + strings.TrimPrefix(s.admin.Header.Get("Authorization"), "Bearer ")}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	take := func() string {
		defer s.admin.Delete("/v1/admin/apps/cafe")
		return s.admin.Get("/v1/admin/apps/cafe").Want("name", "Café Zoë").Text("manifest")
	}
	s.put("cafe", saved).OK()
	clean, windows := take(), strings.ReplaceAll(saved, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	s.must(err)
	for name, text := range map[string]string{
		"with a byte order mark and CRLF": "\ufeff" + windows,
		"as UTF-16":                       wide,
		"between document marks":          "---\n" + saved + "...\n",
		"with spaces at the ends":         strings.TrimSuffix(strings.ReplaceAll(saved, "\n", "  \n"), "\n"),
		"as JSON with a byte order mark":  "\ufeff" + clean + "\r\n",
	} {
		s.put("cafe", text).OK()
		put := take()
		if out, err := apply(text); err != nil {
			s.Fatalf("%s: %v\n%s", name, err, out)
		}
		if applied := take(); put != clean || applied != clean {
			s.Errorf("%s: put %s\napplied %s\nwant %s", name, put, applied, clean)
		}
	}
	for cause, text := range map[string]string{
		"UTF-8":    strings.ReplaceAll(saved, "é", "\xe9"),
		"tab":      strings.ReplaceAll(saved, "    ", "\t"),
		"repeated": saved + "name: Other\n",
	} {
		s.put("cafe", text).Refused(422, "invalid_manifest").Mentions("detail", cause)
		if out, err := apply(text); err == nil || !strings.Contains(out, cause) || !strings.Contains(out, "line ") {
			s.Errorf("apply does not name the cause %q and its line: %v\n%s", cause, err, out)
		}
	}
}
