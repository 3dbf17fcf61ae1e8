module github.com/tapgate-dev/tapgate/shared/sdk/agent

go 1.24

require github.com/standard-webhooks/standard-webhooks/libraries v1.3.0
