package files

import (
	"mime"
	"strings"
	"unicode"

	"github.com/tapgate-dev/tapgate/shared/text"
)

const (
	maxNameBytes      = 255
	maxMediaTypeBytes = 255
	unknownMediaType  = "application/octet-stream"
)

// cleanName drops the characters that could make a name read as another, such
// as the override that shows "gpj.exe" as "exe.jpg".
func cleanName(name string) string {
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name))
	return text.ClipBytes(name, maxNameBytes)
}

// cleanMediaType returns type/subtype in lower case, or "" if text is not that.
func cleanMediaType(text string) string {
	base, _, err := mime.ParseMediaType(text)
	if err != nil || !strings.Contains(base, "/") || len(base) > maxMediaTypeBytes {
		return ""
	}
	return base
}

// extension ends the name of a file that came without one. The mime package's
// answer would vary with the machine.
func extension(mediaType string) string {
	switch mediaType {
	case "image/jpeg":
		return ".jpg"
	case "image/svg+xml":
		return ".svg"
	case "audio/mpeg":
		return ".mp3"
	case "text/plain":
		return ".txt"
	}
	if _, subtype, _ := strings.Cut(mediaType, "/"); subtype != "" && len(subtype) <= 4 {
		return "." + subtype
	}
	return ""
}
