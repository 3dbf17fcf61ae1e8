package bucket_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/blob/blobtest"
	"github.com/tapgate-dev/tapgate/shared/blob/bucket"
)

const key = "passing/o/a"

func serve(tb testing.TB, handler http.HandlerFunc) *bucket.Store {
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	return bucket.New(awsclient.Local(server.URL), "files")
}

// open serves gofakes3, which checks no signature, behind a check of presigned
// ones.
func open(t *testing.T) blob.Store {
	backend := s3mem.New()
	if err := backend.CreateBucket("files"); err != nil {
		t.Fatal(err)
	}
	s3 := gofakes3.New(backend).Server()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" && !presigned(r) {
			refuse(w, http.StatusForbidden, "SignatureDoesNotMatch")
			return
		}
		s3.ServeHTTP(w, r)
	})
}

// presigned signs the request again as S3 does: its method, path and query,
// and those of its headers that X-Amz-SignedHeaders names.
func presigned(r *http.Request) bool {
	query := r.URL.Query()
	signature := query.Get("X-Amz-Signature")
	query.Del("X-Amz-Signature")
	again := &http.Request{Method: r.Method, Header: http.Header{}, URL: &url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawQuery: query.Encode()}}
	for name := range strings.SplitSeq(query.Get("X-Amz-SignedHeaders"), ";") {
		if name == "content-length" {
			again.ContentLength = r.ContentLength
		} else if name != "host" {
			again.Header.Set(name, r.Header.Get(name))
		}
	}
	at, _ := time.Parse("20060102T150405Z", query.Get("X-Amz-Date"))
	credentials := aws.Credentials{AccessKeyID: awsclient.LocalKey, SecretAccessKey: awsclient.LocalKey}
	signed, _, err := v4.NewSigner().PresignHTTP(r.Context(), credentials, again, "UNSIGNED-PAYLOAD", "s3", awsclient.LocalRegion, at)
	return err == nil && strings.HasSuffix(signed, "X-Amz-Signature="+signature)
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func TestSuite(t *testing.T) { blobtest.Run(t, open) }

func TestDeletePrefixGoesPastAThousandKeys(t *testing.T) {
	s := open(t)
	for i := range 1005 {
		if err := s.Put(t.Context(), fmt.Sprintf("%s%04d", key, i), strings.NewReader("x"), 1); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.DeletePrefix(t.Context(), "passing/o/"); err != nil {
		t.Fatal(err)
	}
	for _, last := range []string{"0000", "1000", "1004"} {
		if _, err := s.Size(t.Context(), key+last); !errors.Is(err, blob.ErrNotFound) {
			t.Errorf("%s: got %v", last, err)
		}
	}
}

func TestDeletePrefixReportsWhatS3Kept(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprintf(w, "<ListBucketResult><Contents><Key>%s</Key></Contents></ListBucketResult>", key)
			return
		}
		fmt.Fprintf(w, "<DeleteResult><Error><Key>%s</Key><Code>AccessDenied</Code></Error></DeleteResult>", key)
	})
	if err := s.DeletePrefix(t.Context(), "passing/o/"); err == nil || !strings.Contains(err.Error(), "AccessDenied") {
		t.Errorf("got %v", err)
	}
}

func TestADenialIsNotAMissingBlob(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusForbidden, "AccessDenied") })
	_, openErr := s.Open(t.Context(), key)
	_, sizeErr := s.Size(t.Context(), key)
	for _, err := range []error{openErr, sizeErr} {
		if err == nil || errors.Is(err, blob.ErrNotFound) {
			t.Errorf("got %v, want an outage", err)
		}
	}
}

func TestASmallBodyIsSentAgainWhole(t *testing.T) {
	var attempts atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != "result" {
			t.Errorf("got %q", body)
		}
		switch attempts.Add(1) {
		case 1:
			refuse(w, http.StatusServiceUnavailable, "SlowDown")
		case 2:
			refuse(w, http.StatusConflict, "ConditionalRequestConflict")
		}
	})
	if err := s.Put(t.Context(), key, io.MultiReader(strings.NewReader("result")), 6); err != nil || attempts.Load() != 3 {
		t.Errorf("%d attempts: %v", attempts.Load(), err)
	}
}

func TestAnUploadOnAWSSignsItsTerms(t *testing.T) {
	config := awsclient.Local("")
	config.BaseEndpoint = nil // signing sends nothing
	upload, err := bucket.New(config, "files").UploadRequest(t.Context(), key, 5, 15*time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	link, _ := url.Parse(upload.URL)
	got := fmt.Sprint(link.Scheme, " ", link.Host, link.Path, " ", link.Query()["X-Amz-SignedHeaders"], link.Query()["X-Amz-Expires"], upload.Headers)
	if want := "https files.s3.us-east-1.amazonaws.com/passing/o/a [content-length;host;if-none-match] [900] map[If-None-Match:*]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// The server keeps only the size, so that the memory counted is the client's.
func BenchmarkStreaming(b *testing.B) {
	var size atomic.Int64
	chunk := make([]byte, 1<<20)
	blobtest.BenchmarkStreaming(b, serve(b, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPut:
			n, _ := io.Copy(io.Discard, r.Body)
			size.Store(n)
		case r.URL.Query().Has("list-type"):
			fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
		default:
			w.Header().Set("Content-Length", strconv.FormatInt(size.Load(), 10))
			for range size.Load() / int64(len(chunk)) {
				_, _ = w.Write(chunk)
			}
		}
	}))
}

func BenchmarkDownloadURL(b *testing.B) {
	s := serve(b, http.NotFound)
	for b.Loop() {
		if _, err := s.DownloadURL(b.Context(), key, "a.png", "image/png", time.Hour); err != nil {
			b.Fatal(err)
		}
	}
}
