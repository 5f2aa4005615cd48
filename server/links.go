package server

import (
	"reflect"

	"agentls/internal/base/cut"
	"agentls/internal/base/redact"
	"agentls/server/api"
)

// cutLinks masks the web page's links in all texts of a method's params. Whatever a person pastes enters here,
// and an agent may read it later. Only Content stays as it is: that is their version of a file.
func cutLinks(params any) {
	if draft, ok := params.(*api.DraftParams); ok && draft.Cursor != nil {
		// A mask is not as long as what it hides.
		*draft.Cursor = len(redact.LinksAndCodes(draft.Text[:cut.Boundary(draft.Text, *draft.Cursor)]))
	}
	cutLinksIn(reflect.ValueOf(params))
}

func cutLinksIn(params reflect.Value) {
	switch params.Kind() { //nolint:exhaustive // Params hold texts in no other kind.
	case reflect.String:
		params.SetString(redact.LinksAndCodes(params.String()))
	case reflect.Pointer:
		cutLinksIn(params.Elem())
	case reflect.Slice:
		for i := range params.Len() {
			cutLinksIn(params.Index(i))
		}
	case reflect.Struct:
		for field, value := range params.Fields() {
			if field.IsExported() && field.Name != "Content" {
				cutLinksIn(value)
			}
		}
	}
}
