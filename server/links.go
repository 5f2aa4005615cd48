package server

import (
	"reflect"

	"agentls/internal/base/redact"
)

// cutLinks masks the web page's links in all texts of a method's params. Whatever a person pastes enters here,
// and an agent may read it later. Only Content stays as it is: that is their version of a file.
func cutLinks(params reflect.Value) {
	switch params.Kind() { //nolint:exhaustive // Params hold texts in no other kind.
	case reflect.String:
		params.SetString(redact.LinksAndCodes(params.String()))
	case reflect.Pointer:
		cutLinks(params.Elem())
	case reflect.Slice:
		for i := range params.Len() {
			cutLinks(params.Index(i))
		}
	case reflect.Struct:
		for field, value := range params.Fields() {
			if field.IsExported() && field.Name != "Content" {
				cutLinks(value)
			}
		}
	}
}
