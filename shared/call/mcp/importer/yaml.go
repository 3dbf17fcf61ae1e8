package importer

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
)

type writer struct{ draft.Writer }

func (w *writer) line(depth int, format string, args ...any) { w.Line(depth, format, args...) }

func (w *writer) value(depth int, lead string, value jsonval.Value) { w.Value(depth, lead, value) }

func scalar(text string) string { return draft.Scalar(text) }

func quote(text string) string { return draft.Quote(text) }
