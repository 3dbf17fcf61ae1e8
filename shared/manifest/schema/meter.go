package schema

import (
	"encoding/json"
	"errors"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A check may take baseSteps, and stepsPerByte more for each byte of arguments.
// A step is about the work of trying one schema on one small value.
const (
	baseSteps    = 100_000
	stepsPerByte = 2
)

var errSpent = errors.New("out of steps")

// A meter stops a check that does too much work. A recursive schema with two
// branches doubles its work at each level of the arguments, and the validator
// has no limit of its own. Counting steps, not time, gives the same answer on
// every machine.
type meter struct{ left int }

func checkingSteps(sizeBytes int) int { return baseSteps + stepsPerByte*sizeBytes }

// explainingSteps bounds memory. Any step may leave a fault, which holds a copy
// of its value's path.
func explainingSteps(depth int) int {
	const roomBytes, faultBytes, segmentBytes = 32 << 20, 300, 16
	return roomBytes / (faultBytes + segmentBytes*depth)
}

func depthOf(value any) (depth int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			depth = max(depth, 1+depthOf(item))
		}
	case map[string]any:
		for _, member := range value {
			depth = max(depth, 1+depthOf(member))
		}
	}
	return depth
}

func (m *meter) spend(steps int) bool {
	m.left -= steps
	return m.left >= 0
}

// attach makes a node spend steps on a value before it validates what is inside. The format
// check is the validator's only hook that runs so early, so the meter wraps it. A value of the
// wrong type is refused before that hook, so each node also spends a step for each of its children.
func (m *meter) attach(n node) {
	format := jsonschema.Format{Validate: func(any) error { return nil }}
	if n.Format != nil && n.Format.Name != "regex" { // an app's dialect of regex need not be ours
		format = *n.Format
	}
	branches, names := len(inPlace(n)), namePatterns(n)
	lookups := len(n.Required) + len(n.Dependencies) + len(n.DependentSchemas)
	for _, needed := range n.DependentRequired {
		lookups += 1 + len(needed)
	}
	for _, dependency := range n.Dependencies {
		needed, _ := dependency.([]string)
		lookups += len(needed)
	}
	textPattern, _ := n.Pattern.(*pattern)

	n.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		if !m.spend(0) {
			return errSpent
		}
		steps := branches * weight(value)
		switch value := value.(type) {
		case json.Number:
			steps += weight(value)
		case string:
			steps += len(value)/128 + textPattern.steps(value)
		case []any:
			for _, item := range value {
				steps += weight(item)
			}
		case map[string]any:
			steps += lookups + nameSteps(names, value)
			for _, member := range value {
				steps += weight(member)
			}
		}
		if !m.spend(steps) {
			return errSpent
		}
		return format.Validate(value)
	}}
	takeOver(n, m)
}

// weight is the number of steps that the validator takes to check a value's type.
func weight(value any) int {
	switch value := value.(type) {
	case json.Number:
		_, exponent := splitNumber(string(value))
		return 1 + (len(value)+max(exponent, -exponent))/16
	case []any:
		return 1 + len(value)/8
	case map[string]any:
		return 1 + len(value)/8
	default:
		return 1
	}
}

func namePatterns(n node) []*pattern {
	var patterns []*pattern
	for compiled := range n.PatternProperties {
		if p, ok := compiled.(*pattern); ok {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

func nameSteps(patterns []*pattern, object map[string]any) (steps int) {
	for _, p := range patterns {
		for name := range object {
			steps += p.steps(name)
		}
	}
	return steps
}
