package call

import (
	"net/http"
	"strings"
)

// maxShownSegmentBytes is shorter than the keys and signatures that some addresses hold in their path.
const maxShownSegmentBytes = 19

// redirectNote says where a redirect leads, so that the admin can correct the manifest. It is "" for
// any other reply. The user and the agent see it too, so it leaves out whatever may be a credential.
func redirectNote(response *http.Response) string {
	target, err := response.Location()
	if response.StatusCode/100 != 3 || err != nil || target.Host == "" {
		return ""
	}
	segments := strings.Split(target.EscapedPath(), "/")
	for i, segment := range segments {
		if len(segment) > maxShownSegmentBytes || strings.ContainsAny(segment, ";=:") {
			segments[i] = "…"
		}
	}
	return ", to " + target.Scheme + "://" + target.Host + strings.Join(segments, "/") + " (Tapgate follows no redirect)"
}
