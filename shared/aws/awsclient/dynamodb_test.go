package awsclient

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
)

type attempt struct {
	Method, URL, Body string
	Header            http.Header
}

// failsTwice keeps each attempt as it would go on the wire, and answers the third.
type failsTwice struct{ attempts []attempt }

func (f *failsTwice) Do(r *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.ContentLength != int64(len(body)) {
		return nil, errors.Join(err, errors.New("the body is not of its stated length"))
	}
	f.attempts = append(f.attempts, attempt{r.Method, r.URL.String(), string(body), r.Header.Clone()})
	answer := httptest.NewRecorder()
	[]http.HandlerFunc{refusal(500, "InternalServerError"), refusal(400, "ThrottlingException"), ok}[len(f.attempts)-1](answer, r)
	return answer.Result(), nil
}

// signerLike is the SDK's signer at the time of another client's attempt, and
// without the optional headers, which that client does not send.
type signerLike struct{ theirs, ours *failsTwice }

func (s signerLike) SignHTTP(
	ctx context.Context, keys aws.Credentials, r *http.Request, payload, service, region string, _ time.Time, options ...func(*v4.SignerOptions),
) error {
	for _, name := range []string{"Amz-Sdk-Invocation-Id", "User-Agent", "Accept-Encoding", "X-Amzn-Trace-Id"} {
		r.Header.Del(name)
	}
	theirs := s.theirs.attempts[len(s.ours.attempts)].Header
	r.Header.Set("Amz-Sdk-Request", theirs.Get("Amz-Sdk-Request")) // holds the time too
	at, err := time.Parse("20060102T150405Z", theirs.Get("X-Amz-Date"))
	return errors.Join(err, v4.NewSigner().SignHTTP(ctx, keys, r, payload, service, region, at, options...))
}

func TestEveryAttemptIsSignedAsTheWholeSDKWouldSignIt(t *testing.T) {
	for name, variables := range map[string]map[string]string{
		"a role's session":        nil,
		"no session token":        {SessionTokenVariable: ""},
		"another partition":       {RegionVariable: "cn-north-1"},
		"an endpoint with a path": {DynamoDBEndpointVariable: "http://127.0.0.1:8000/a b"},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := configWith(variables)
			if err != nil {
				t.Fatal(err)
			}
			trimmed, whole := new(failsTwice), new(failsTwice)
			config.HTTPClient = trimmed
			clients := []*dynamodb.Client{DynamoDB(config), dynamodb.NewFromConfig(config, func(o *dynamodb.Options) {
				o.HTTPClient, o.HTTPSignerV4 = whole, signerLike{trimmed, whole}
			})}
			for _, client := range clients {
				key := map[string]types.AttributeValue{"pk": &types.AttributeValueMemberS{Value: "Zoë"}}
				if _, err := client.UpdateItem(t.Context(), &dynamodb.UpdateItemInput{TableName: new("table"), Key: key}); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(whole.attempts, trimmed.attempts); diff != "" || len(whole.attempts) != 3 {
				t.Errorf("%d attempts (-whole +trimmed):\n%s", len(whole.attempts), diff)
			}
		})
	}
}
