package manifest

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/listing"
)

// InputSchema is the schema for a model to follow, in a form that model providers accept.
// Arguments are checked against Input itself.
func (a *Action) InputSchema() jsonval.Value { return listing.Schema(a.Input) }
