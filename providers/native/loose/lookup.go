package loose

import (
	"errors"
	"strings"
)

// operationOf returns the operation of lookup that an operation or a tool of another agent's stands for, or "".
func operationOf(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "textDocument/"), "lsp_")
	for _, list := range []string{
		"definition definitions declaration go_to_definition find_definition get_definition",
		"references refs usages find_references find_all_references get_references find_usages list_code_usages",
		"type hover get_hover type_of signature",
		"symbols outline document_symbol document_symbols workspace_symbol workspace_symbols workspace/symbol " +
			"list_symbols search_workspace_symbols",
		"rename rename_symbol",
	} {
		if among(name, list) {
			return strings.Fields(list)[0]
		}
	}
	return ""
}

// lookupOperation takes LSP's names for the operations. Another agent's tool for LSP takes a column, and no name.
func lookupOperation(o *object, _ string) error {
	operation := operationOf(o.get("operation").text())
	if operation == "" {
		return nil
	}
	o.set("operation", valueOf(operation))
	if operation != "symbols" && o.get("name") == nil && o.get("line") != nil {
		return errors.New(`lookup takes no column; give the symbol's "name" with the path and line`)
	}
	return nil
}
