package fakeaws

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/function"
)

const bucket = "tapgate-files"

func newS3() http.Handler {
	return gofakes3.New(s3mem.New(), gofakes3.WithAutoBucket(true)).Server()
}

func (c *Cloud) serveBucket(w http.ResponseWriter, r *http.Request) {
	for _, need := range needs(r) {
		if !c.permit(w, r, need.Action, need.On) {
			return
		}
	}
	c.s3.ServeHTTP(w, r)
}

// needs gives the permissions that S3 asks of a request.
func needs(r *http.Request) []Call {
	on, query := resourceAt(r.URL.Path), r.URL.Query()
	switch {
	case on == function.Bucket && r.Method == http.MethodGet && query.Has("list-type"):
		return []Call{{Action: "s3:ListBucket", On: on}}
	case on == function.Bucket && r.Method == http.MethodPost && query.Has("delete"):
		var batch struct{ Object []struct{ Key string } }
		_ = xml.Unmarshal(peek(r), &batch) // gofakes3 refuses what does not parse
		var each []Call
		for _, object := range batch.Object {
			each = append(each, Call{Action: "s3:DeleteObject", On: resourceAt(bucket + "/" + object.Key)})
		}
		return each
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return []Call{{Action: "s3:GetObject", On: on}}
	case r.Method == http.MethodPut && r.Header.Get("X-Amz-Copy-Source") != "":
		source, _ := url.PathUnescape(r.Header.Get("X-Amz-Copy-Source"))
		return []Call{{Action: "s3:GetObject", On: resourceAt(source)}, {Action: "s3:PutObject", On: on}}
	case r.Method == http.MethodPut:
		return []Call{{Action: "s3:PutObject", On: on}}
	case r.Method == http.MethodDelete:
		return []Call{{Action: "s3:DeleteObject", On: on}}
	default:
		return []Call{{Action: "s3:" + r.Method + "?" + r.URL.RawQuery, On: on}}
	}
}

func resourceAt(path string) function.Resource {
	switch path = strings.Trim(path, "/"); {
	case path == bucket:
		return function.Bucket
	case strings.HasPrefix(path, bucket+"/"+blob.Expiring+"/"):
		return function.ExpiringFiles
	case strings.HasPrefix(path, bucket+"/"+blob.Saved+"/"):
		return function.SavedFiles
	default:
		return function.Resource("the object " + path)
	}
}
