package awsclient

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// DynamoDB returns a client for one table, less the work that the SDK repeats
// on every call for features that Tapgate does not use. It still signs,
// retries, and checks each reply's CRC.
func DynamoDB(config aws.Config) *dynamodb.Client {
	return dynamodb.NewFromConfig(config, func(o *dynamodb.Options) {
		o.DisableClockSkewCorrection = true // Lambda keeps the time
		sign := newSigner(o)
		trim := func(stack *middleware.Stack) error {
			stack.Initialize.Clear()
			stack.Build.Clear()
			return errors.Join(
				keepOnly(stack.Serialize, "OperationSerializer"),
				keepOnly(stack.Finalize, "Retry"), stack.Finalize.Add(sign, middleware.After),
				keepOnly(stack.Deserialize, "ResponseErrorWrapper", "RequestIDRetriever", "OperationDeserializer", "DynamoDB:ResponseChecksumValidation"),
			)
		}
		o.APIOptions = append([]func(*middleware.Stack) error{trim}, o.APIOptions...)
	})
}

type step[M any] interface {
	Get(id string) (M, bool)
	Add(M, middleware.RelativePosition) error
	Clear()
}

// keepOnly fails every call, and so every test, if a later SDK renames what it keeps.
func keepOnly[M any](s step[M], ids ...string) (err error) {
	kept := make([]M, len(ids))
	for i, id := range ids {
		var ok bool
		if kept[i], ok = s.Get(id); !ok {
			return fmt.Errorf("the AWS SDK has no middleware %s", id)
		}
	}
	s.Clear()
	for _, m := range kept {
		err = errors.Join(err, s.Add(m, middleware.After))
	}
	return err
}

// newSigner addresses and signs each attempt. It runs the SDK's endpoint rules once.
func newSigner(o *dynamodb.Options) middleware.FinalizeMiddleware {
	signer, region, credentials := v4.NewSigner(), o.Region, o.Credentials
	rules, parameters := o.EndpointResolverV2, dynamodb.EndpointParameters{Region: &region, Endpoint: o.BaseEndpoint}
	endpoint := sync.OnceValues(func() (*url.URL, error) {
		resolved, err := rules.ResolveEndpoint(context.Background(), parameters)
		resolved.URI.Path = smithyhttp.JoinPath(resolved.URI.Path, "/")
		return &resolved.URI, err
	})
	return middleware.FinalizeMiddlewareFunc("Sign", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		request, payload := in.Request.(*smithyhttp.Request), sha256.New() // the only kind there is
		var keys aws.Credentials
		var errs [4]error
		request.URL, errs[0] = endpoint()
		keys, errs[1] = credentials.Retrieve(ctx)
		request.ContentLength, errs[2] = io.Copy(payload, request.GetStream())
		errs[3] = request.RewindStream()
		err := errors.Join(errs[:]...)
		if err == nil {
			request.URL = new(*request.URL) // the signer writes to it
			err = signer.SignHTTP(ctx, keys, request.Request, hex.EncodeToString(payload.Sum(nil)), "dynamodb", region, time.Now())
		}
		if err != nil {
			return middleware.FinalizeOutput{}, middleware.Metadata{}, err
		}
		return next.HandleFinalize(ctx, in)
	})
}
