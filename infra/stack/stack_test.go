package stack_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/store/dynamo"
)

func TestNagAndCDKFindNothing(t *testing.T) {
	for _, finding := range slices.Concat(defaults(t).findings, production(t).findings) {
		t.Error(finding)
	}
}

func TestTableIsTheOneThatTheStoreIsTestedOn(t *testing.T) {
	var deployed dynamodb.CreateTableInput
	convert(t, defaults(t).Resources["Table"].Properties, &deployed)
	deployed.TableName, deployed.StreamSpecification, deployed.DeletionProtectionEnabled = new("t"), nil, nil
	var got, want any
	for input, tree := range map[*dynamodb.CreateTableInput]*any{&deployed: &got, dynamo.Definition("t"): &want} {
		slices.SortFunc(input.AttributeDefinitions, func(a, b types.AttributeDefinition) int { return strings.Compare(*a.AttributeName, *b.AttributeName) })
		convert(t, input, tree)
	}
	same(t, "the table", got, want)

	defaults(t).want(t, "Table", map[string]string{
		"TimeToLiveSpecification":            "map[AttributeName:ttl Enabled:true]",
		"PointInTimeRecoverySpecification":   "map[PointInTimeRecoveryEnabled:true]",
		"StreamSpecification.StreamViewType": "NEW_IMAGE",
		"DeletionProtectionEnabled":          "true",
	})
}

// A new logical id makes CloudFormation replace the resource with an empty one,
// and new generator settings make it replace the secret's value.
func TestDataSurvivesUpgradesAndDeletion(t *testing.T) {
	tp := defaults(t)
	for _, id := range []string{
		"TapgateTable945CD506", "TapgateBucket0FFE1525", "TapgateRootSecret2B7E11A3",
		"TapgateUserTokenSecret95FB150E", "TapgateAdminKeySeedFE8345C7", "TapgateAdminKey9DA64BB7",
	} {
		if !slices.Contains(tp.logicalIDs, id) {
			t.Errorf("%s is gone", id)
		}
	}
	for _, id := range []string{"RootSecret", "UserTokenSecret", "AdminKeySeed"} {
		tp.want(t, id, map[string]string{"GenerateSecretString": "map[ExcludePunctuation:true PasswordLength:48]", "Name": "<nil>"})
	}
	for _, id := range []string{"Table", "Bucket", "RootSecret"} {
		if policy := tp.Resources[id].DeletionPolicy; !strings.HasPrefix(policy, "Retain") {
			t.Errorf("deleting the stack does %q to %s", policy, id)
		}
	}
}

func TestBucketDropsOnlyExpiringFilesAfterTheirRecords(t *testing.T) {
	defaults(t).want(t, "Bucket", map[string]string{
		"LifecycleConfiguration.Rules": "[map[ExpirationInDays:45 Prefix:passing/ Status:Enabled]]",
		"VersioningConfiguration":      "<nil>",
	})
	production(t).want(t, "Bucket", map[string]string{"LifecycleConfiguration.Rules.ExpirationInDays": "105"})
}

func TestFirstAdminKeyReadsWhole(t *testing.T) {
	tp := defaults(t)
	tp.want(t, "AdminKey", map[string]string{"SecretString": "tg_admin_{{resolve:secretsmanager:${AdminKeySeed}:SecretString:::}}"})
	same(t, "the output", tp.Outputs["AdminKeySecretArn"].Value, "${AdminKey}")
	same(t, "the output", tp.Outputs["ApiUrl"].Value, "${Api.ApiEndpoint}")
}

func TestDefaultsFitANewAccountInAnyRegion(t *testing.T) {
	tp := defaults(t)
	for id := range tp.ofType("AWS::ApiGatewayV2::Stage") {
		tp.want(t, id, map[string]string{"DefaultRouteSettings.ThrottlingRateLimit": "1000", "DefaultRouteSettings.ThrottlingBurstLimit": "1250"})
	}
	// Lambda keeps 100 of an account's concurrency unreserved, and a new account may have less.
	for id := range tp.ofType("AWS::Lambda::Function") {
		tp.want(t, id, map[string]string{"MemorySize": "512", "ReservedConcurrentExecutions": "<nil>"})
	}
}

func TestOnlyNamedOriginsMayCall(t *testing.T) {
	for _, id := range []string{"Api", "Bucket"} {
		defaults(t).want(t, id, map[string]string{"CorsConfiguration": "<nil>"})
	}
	const origins = "[https://chat.example http://localhost:5173]"
	production(t).want(t, "Api", map[string]string{
		"CorsConfiguration.AllowOrigins":  origins,
		"CorsConfiguration.AllowHeaders":  "[Authorization Content-Type Idempotency-Key Tapgate-Blocks Tapgate-User]",
		"CorsConfiguration.ExposeHeaders": "[Tapgate-Now Retry-After]",
	})
	production(t).want(t, "Bucket", map[string]string{
		"CorsConfiguration.CorsRules.AllowedOrigins": origins,
		"CorsConfiguration.CorsRules.AllowedMethods": "[PUT GET]",
	})
}

func TestStagesAreThrottledAndLogNothingThatACallerWrote(t *testing.T) {
	stages := production(t).ofType("AWS::ApiGatewayV2::Stage")
	same(t, "stages", len(stages), 2)
	production(t).want(t, "ApiLog", map[string]string{"LogGroupName": "/aws/vendedlogs/tapgate/prod/api"})
	harmless := []string{"requestTimeEpoch", "requestId", "routeKey", "status", "responseLatency", "responseLength", "connectionId", "identity.sourceIp", "error.responseType"}
	for id, stage := range stages {
		production(t).want(t, id, map[string]string{"DefaultRouteSettings.ThrottlingRateLimit": "50", "DefaultRouteSettings.ThrottlingBurstLimit": "100"})
		for _, field := range regexp.MustCompile(`\$context\.([\w.]+)`).FindAllStringSubmatch(stage.at("AccessLogSettings.Format").(string), -1) {
			if !slices.Contains(harmless, field[1]) {
				t.Errorf("%s logs %s", id, field[0])
			}
		}
	}
}

func TestEveryRouteMayInvokeItsFunction(t *testing.T) {
	tp := defaults(t)
	var got, want []string
	for _, permission := range tp.ofType("AWS::Lambda::Permission") {
		_, source, _ := strings.Cut(permission.at("SourceArn").(string), "${AWS::AccountId}:")
		got = append(got, referenced(permission.at("FunctionName"))+" "+source)
	}
	routes := tp.routes("Api")
	maps.Copy(routes, tp.routes("Sockets"))
	for _, f := range function.All() {
		same(t, f.Name+"'s routes", routes[f.LogicalID()], slices.Sorted(slices.Values(f.Routes)))
		for _, route := range f.Routes {
			if _, path, isHTTP := strings.Cut(route, " "); isHTTP {
				want = append(want, f.LogicalID()+" ${Api}/*/*"+path)
			} else {
				want = append(want, f.LogicalID()+" ${Sockets}/*"+route)
			}
		}
	}
	same(t, "permissions", got, want, cmpopts.SortSlices(strings.Compare))
}

func TestOneBadRecordDoesNotBlockTheStream(t *testing.T) {
	defaults(t).want(t, "DispatchStream", map[string]string{
		"EventSourceArn":                          "${Table.StreamArn}",
		"StartingPosition":                        "TRIM_HORIZON",
		"MaximumRetryAttempts":                    "10",
		"FunctionResponseTypes":                   "[ReportBatchItemFailures]",
		"DestinationConfig.OnFailure.Destination": "${StreamDeadLetters.Arn}",
		"FilterCriteria.Filters.Pattern":          `{"dynamodb":{"NewImage":{"news":{"S":[{"exists":true}]}}}}`,
	})
}

func TestWorkerHasTimeForItsMessagesAndMayRequeueThem(t *testing.T) {
	tp := defaults(t)
	tp.want(t, "Worker", map[string]string{"RecursiveLoop": "Allow"})
	tp.want(t, "WorkerWorkQueue", map[string]string{"BatchSize": "1"})
	for _, name := range []string{"Work", "Webhook"} {
		tp.want(t, "Worker"+name+"Queue", map[string]string{"EventSourceArn": "${" + name + "Queue.Arn}", "FunctionResponseTypes": "[ReportBatchItemFailures]"})
		tp.want(t, name+"Queue", map[string]string{"RedrivePolicy.deadLetterTargetArn": "${" + name + "DeadLetters.Arn}"})
		if hidden, runs := tp.Resources[name+"Queue"].at("VisibilityTimeout").(float64), tp.Resources["Worker"].at("Timeout").(float64); hidden < runs {
			t.Errorf("%s hides a message for %v s, and the worker may run for %v s", name, hidden, runs)
		}
	}
}

func TestEveryAlarmIsHeardAndHasARunbook(t *testing.T) {
	runbook, err := os.ReadFile("../../docs/alarms.md")
	must(t, err)
	var sections, alarms []string
	for _, heading := range regexp.MustCompile(`(?m)^## (.*)$`).FindAllSubmatch(runbook, -1) {
		sections = append(sections, "tapgate-prod-"+string(heading[1]))
	}
	tp := production(t)
	for id, alarm := range tp.ofType("AWS::CloudWatch::Alarm") {
		tp.want(t, id, map[string]string{"AlarmActions": "[${Alarms}]"})
		alarms = append(alarms, alarm.at("AlarmName").(string))
	}
	same(t, "alarms", alarms, sections, cmpopts.SortSlices(strings.Compare))

	tp.want(t, "Alarmunknownoutcomes", map[string]string{"Namespace": "Tapgate", "MetricName": "Unknown", "Dimensions": "[map[Name:Stage Value:prod]]", "Threshold": "1"})
	if policy := fmt.Sprint(tp.Resources["AlarmsPolicy"].Properties); !strings.Contains(policy, "cloudwatch.amazonaws.com") {
		t.Errorf("CloudWatch may not publish to the topic: %s", policy)
	}
	for id := range tp.ofType("AWS::SNS::Subscription") {
		tp.want(t, id, map[string]string{"Endpoint": "ops@example.com"})
	}
	same(t, "subscriptions", len(tp.ofType("AWS::SNS::Subscription")), 1)
}
