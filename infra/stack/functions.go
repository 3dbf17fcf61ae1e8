package stack

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/function/env"
)

func (t *Tapgate) addFunction(f function.Function, architecture awslambda.Architecture) awslambda.Function {
	log := t.newLog(f.LogicalID(), "/", f.Name)
	props := &awslambda.FunctionProps{
		FunctionName: t.name(f.Name),
		Description:  &f.Does,
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Handler:      jsii.String("bootstrap"),
		Code:         awslambda.Code_FromAsset(jsii.String(filepath.Join(t.props.Dist, f.Name)), nil),
		Architecture: architecture,
		Timeout:      duration(f.Timeout),
		MemorySize:   jsii.Number(t.props.MemoryMB),
		Environment:  t.variables(),
		LogGroup:     log,
		Role:         t.newRole(f, log),
	}
	if f.Trigger == function.Queues {
		// SQS delays a message for 15 minutes at most, so the timer of a card that
		// lasts 7 days is queued again 672 times. Lambda would take that for a
		// runaway loop, and drop it after 16.
		props.RecursiveLoop = awslambda.RecursiveLoop_ALLOW
	}
	if t.props.VPC != nil {
		props.Vpc, props.VpcSubnets, props.SecurityGroups = t.props.VPC, t.props.Subnets, &t.props.SecurityGroups
	}
	return awslambda.NewFunction(t.Construct, jsii.String(f.LogicalID()), props)
}

// addSecurityGroup gives the functions one group between them, and so one
// network interface in each subnet.
func (t *Tapgate) addSecurityGroup() {
	if t.props.VPC != nil && len(t.props.SecurityGroups) == 0 {
		group := awsec2.NewSecurityGroup(t.Construct, jsii.String("SecurityGroup"), &awsec2.SecurityGroupProps{Vpc: t.props.VPC})
		t.props.SecurityGroups = []awsec2.ISecurityGroup{group}
	}
}

func (t *Tapgate) variables() *map[string]*string {
	settings := env.Settings{
		Stage:        t.props.Stage,
		Table:        *t.Table.TableName(),
		Files:        "s3://" + *t.Bucket.BucketName(),
		RootSecret:   *t.rootSecret.SecretArn(),
		AdminKey:     *t.AdminKey.SecretArn(),
		Issuer:       t.props.Issuer,
		Audience:     t.props.Audience,
		UserClaim:    t.props.UserClaim,
		Origins:      t.props.Origins,
		Retention:    time.Duration(t.props.RetentionDays) * day,
		APIURL:       *t.URL,
		SocketURL:    *t.SocketStage.Url(),
		WorkQueue:    *t.work.live.QueueUrl(),
		WebhookQueue: *t.webhooks.live.QueueUrl(),
	}
	if t.UserTokenSecret != nil {
		settings.UserTokenSecret = *t.UserTokenSecret.SecretArn()
	}
	variables := map[string]*string{}
	for name, value := range settings.Variables() {
		variables[name] = &value
	}
	return &variables
}

// readArchitectures asks each binary what it was built for, so that no setting
// can disagree with it.
func readArchitectures(dist string) (map[string]awslambda.Architecture, error) {
	architectures := map[string]awslambda.Architecture{}
	for _, f := range function.All() {
		path := filepath.Join(dist, f.Name, "bootstrap")
		binary, err := elf.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s is not a Linux binary, so run `make build`: %w", path, err)
		}
		_ = binary.Close() // only read
		switch binary.Machine {
		case elf.EM_AARCH64:
			architectures[f.Name] = awslambda.Architecture_ARM_64()
		case elf.EM_X86_64:
			architectures[f.Name] = awslambda.Architecture_X86_64()
		default:
			return nil, fmt.Errorf("%s is built for %s: Lambda runs arm64 and amd64", path, binary.Machine)
		}
	}
	return architectures, nil
}
