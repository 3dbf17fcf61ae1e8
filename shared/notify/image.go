package notify

import (
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// attribute has the types that Tapgate writes.
type attribute struct {
	S, N *string
	L    []attribute
}

// ReadImage decodes an item as DynamoDB's stream gives it. A deletion has no
// image, and is a write that announces nothing.
func ReadImage(image jsonval.Value) (Write, error) {
	var attributes map[string]attribute
	if len(image) > 0 && json.Unmarshal(image, &attributes, jsontext.AllowInvalidUTF8(true)) != nil {
		// The library's message may quote the item, and this one is logged.
		return Write{}, errors.New("an item's image is not in DynamoDB's format")
	}
	return Read(itemOf(attributes))
}

// itemOf leaves out any attribute of another type, as a hand edit might add.
func itemOf(image map[string]attribute) store.Item {
	item := make(store.Item, len(image))
	for name, a := range image {
		switch {
		case a.S != nil:
			item[name] = *a.S
		case a.N != nil:
			if n, err := strconv.ParseInt(*a.N, 10, 64); err == nil {
				item[name] = n
			}
		case a.L != nil:
			var texts []string
			for _, member := range a.L {
				if member.S != nil {
					texts = append(texts, *member.S)
				}
			}
			item[name] = texts
		}
	}
	return item
}
