package awsclient

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

func configWith(more map[string]string) (aws.Config, error) {
	variables := map[string]string{RegionVariable: "eu-west-1", KeyIDVariable: "id", SecretKeyVariable: "dummy", SessionTokenVariable: "token"}
	maps.Copy(variables, more)
	return Config(func(name string) string { return variables[name] })
}

func getItem(ctx context.Context, client *dynamodb.Client) error {
	_, err := client.GetItem(ctx, &dynamodb.GetItemInput{TableName: new("table"), Key: map[string]types.AttributeValue{}})
	return err
}

// serve answers each attempt with the next handler, and then with the last.
func serve(t *testing.T, handlers ...http.HandlerFunc) (url string, attempts *atomic.Int32) {
	attempts = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		attempt := int(attempts.Add(1))
		_, _ = io.Copy(io.Discard, r.Body)
		handlers[min(attempt, len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, attempts
}

func reply(status int, body, checksummed string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Crc32", fmt.Sprint(crc32.ChecksumIEEE([]byte(checksummed))))
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func refusal(status int, code string) http.HandlerFunc {
	body := `{"__type":"com.amazonaws.dynamodb.v20120810#` + code + `"}`
	return reply(status, body, body)
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

var ok = reply(http.StatusOK, "{}", "{}")

func TestAnIncompleteEnvironmentIsRefusedByName(t *testing.T) {
	for want, variables := range map[string]map[string]string{
		RegionVariable:           {RegionVariable: ""},
		SecretKeyVariable:        {SecretKeyVariable: ""},
		DynamoDBEndpointVariable: {"AWS_SAM_LOCAL": "true", EndpointVariable: "http://127.0.0.1:1"},
	} {
		if _, err := configWith(variables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", variables, err)
		}
	}
}

func TestEachServiceTakesItsOwnEndpointOrTheGeneralOne(t *testing.T) {
	config, err := configWith(map[string]string{
		"AWS_SAM_LOCAL": "true", EndpointVariable: "general", DynamoDBEndpointVariable: "table", "AWS_ENDPOINT_URL_SECRETS_MANAGER": "secrets",
	})
	if err != nil {
		t.Fatal(err)
	}
	got := *DynamoDB(config).Options().BaseEndpoint + " " + *secretsmanager.NewFromConfig(config).Options().BaseEndpoint + " " + *s3.NewFromConfig(config).Options().BaseEndpoint
	if got != "table secrets general" {
		t.Errorf("got %s", got)
	}
}

type clientFunc func(*http.Request) (*http.Response, error)

func (f clientFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

func TestEveryCallIsSignedForTheRegionAndCarriesNothingSpare(t *testing.T) {
	config, err := configWith(nil)
	if err != nil {
		t.Fatal(err)
	}
	config.HTTPClient = clientFunc(func(r *http.Request) (*http.Response, error) {
		const want = "/eu-west-1/dynamodb/aws4_request, SignedHeaders=amz-sdk-request;content-length;content-type;host;x-amz-date;x-amz-security-token;x-amz-target,"
		if r.URL.String() != "https://dynamodb.eu-west-1.amazonaws.com/" || !strings.Contains(r.Header.Get("Authorization"), want) {
			t.Errorf("got %s %v", r.URL, r.Header)
		}
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
	})
	client := DynamoDB(config)
	if err := errors.Join(getItem(t.Context(), client), getItem(t.Context(), client)); err != nil {
		t.Error(err)
	}
}

func TestWhatIsRetried(t *testing.T) {
	cut := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		handlers []http.HandlerFunc
		attempts int32
		succeeds bool
	}{
		"a server error":     {[]http.HandlerFunc{refusal(500, "InternalServerError"), ok}, 2, true},
		"throttling":         {[]http.HandlerFunc{refusal(400, "ThrottlingException"), ok}, 2, true},
		"a lost reply":       {[]http.HandlerFunc{cut, ok}, 2, true},
		"a corrupt reply":    {[]http.HandlerFunc{reply(200, "{}", "{ }"), ok}, 2, true},
		"a lasting outage":   {[]http.HandlerFunc{refusal(503, "ServiceUnavailable")}, maxAttempts, false},
		"a failed condition": {[]http.HandlerFunc{refusal(400, "ConditionalCheckFailedException"), ok}, 1, false},
	} {
		url, attempts := serve(t, c.handlers...)
		if err := getItem(t.Context(), DynamoDB(Local(url))); (err == nil) != c.succeeds || attempts.Load() != c.attempts {
			t.Errorf("%s: %d attempts, and %v", name, attempts.Load(), err)
		}
	}
}

func impatient(url string, limits timeouts) aws.Config {
	config := newConfig(LocalRegion, aws.Credentials{AccessKeyID: LocalKey, SecretAccessKey: LocalKey}, limits)
	config.BaseEndpoint = &url
	return config
}

func TestASilentAttemptIsTriedAgain(t *testing.T) {
	url, _ := serve(t, hang, ok)
	if err := getItem(t.Context(), DynamoDB(impatient(url, timeouts{attempt: time.Second, overall: time.Hour}))); err != nil {
		t.Error(err)
	}
}

func TestACallEndsEvenInTheMiddleOfAReply(t *testing.T) {
	url, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		hang(w, r)
	})
	err := getItem(t.Context(), DynamoDB(impatient(url, timeouts{attempt: time.Hour, overall: 100 * time.Millisecond})))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestS3HasNoOverallLimit(t *testing.T) {
	url, _ := serve(t, ok)
	client := s3.NewFromConfig(impatient(url, timeouts{attempt: time.Hour, overall: time.Nanosecond, streaming: time.Hour}))
	out, err := client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: new("files"), Key: new("a")}, func(o *s3.Options) { o.UsePathStyle = true })
	if err != nil {
		t.Fatal(err)
	}
	defer out.Body.Close()
	if body, err := io.ReadAll(out.Body); err != nil || string(body) != "{}" {
		t.Errorf("got %q (%v)", body, err)
	}
}
