// Package awsclient configures the AWS SDK from the environment alone. It
// reads no file and asks no metadata service, so it cannot pick up a
// developer's real account, and it costs a cold start nothing.
package awsclient

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"
)

// The AWS variables that Tapgate reads. A service's own endpoint, named like
// that of DynamoDB, overrides the general one.
const (
	RegionVariable           = "AWS_REGION"
	KeyIDVariable            = "AWS_ACCESS_KEY_ID"
	SecretKeyVariable        = "AWS_SECRET_ACCESS_KEY"
	SessionTokenVariable     = "AWS_SESSION_TOKEN"
	EndpointVariable         = "AWS_ENDPOINT_URL"
	DynamoDBEndpointVariable = EndpointVariable + "_DYNAMODB"
)

// What Local signs with. Some stand-ins keep a set of tables for each key and
// region, so all who share a table must use the same.
const (
	LocalRegion = "us-east-1"
	LocalKey    = "local"
)

// Config returns the configuration of a function.
func Config(getenv func(string) string) (aws.Config, error) {
	if getenv("AWS_SAM_LOCAL") != "" && getenv(DynamoDBEndpointVariable) == "" {
		return aws.Config{}, errors.New("refusing to run under sam local without " + DynamoDBEndpointVariable +
			": sam passes your real credentials, so the function would write to a real table")
	}
	region := cmp.Or(getenv(RegionVariable), getenv("AWS_DEFAULT_REGION"))
	if region == "" {
		return aws.Config{}, errors.New(RegionVariable + " is not set")
	}
	credentials := aws.Credentials{
		AccessKeyID:     getenv(KeyIDVariable),
		SecretAccessKey: getenv(SecretKeyVariable),
		SessionToken:    getenv(SessionTokenVariable),
	}
	if !credentials.HasKeys() {
		return aws.Config{}, errors.New(KeyIDVariable + " and " + SecretKeyVariable + " are not both set")
	}
	config := newConfig(region, credentials, onAWS)
	config.ConfigSources = []any{endpoints(getenv)}
	if endpoint := getenv(EndpointVariable); endpoint != "" {
		config.BaseEndpoint = &endpoint
	}
	return config, nil
}

// Local returns a configuration that sends every service's requests to a
// stand-in at the endpoint, with dummy credentials.
func Local(endpoint string) aws.Config {
	config := newConfig(LocalRegion, aws.Credentials{AccessKeyID: LocalKey, SecretAccessKey: LocalKey}, onStandIn)
	config.BaseEndpoint = &endpoint
	return config
}

// LocalVariables give a function's process the stand-in for DynamoDB at the
// endpoint, and the dummy credentials of Local.
func LocalVariables(endpoint string) map[string]string {
	return map[string]string{
		DynamoDBEndpointVariable: endpoint, RegionVariable: LocalRegion, KeyIDVariable: LocalKey, SecretKeyVariable: LocalKey,
		"AWS_EC2_METADATA_DISABLED": "true",
	}
}

func newConfig(region string, credentials aws.Credentials, limits timeouts) aws.Config {
	return aws.Config{
		Region:      region,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials, nil }),
		HTTPClient:  newHTTPClient(limits),
		Retryer:     newRetryer,
		APIOptions:  []func(*middleware.Stack) error{limits.addDeadline},
	}
}

// endpoints is a configuration source, which the SDK asks for each service's
// endpoint.
type endpoints func(name string) string

func (getenv endpoints) GetServiceBaseEndpoint(_ context.Context, service string) (string, bool, error) {
	endpoint := getenv(EndpointVariable + "_" + strings.ToUpper(strings.ReplaceAll(service, " ", "_")))
	return endpoint, endpoint != "", nil
}
