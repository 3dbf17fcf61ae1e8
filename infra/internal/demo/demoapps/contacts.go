package demoapps

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
	"github.com/tapgate-dev/tapgate/shared/sdk/mcpapp"
)

func addContacts(a *Apps) error {
	tools := contacts{state[addressBook]{a.db, "contacts"}}
	server := mcp.NewServer(&mcp.Implementation{Name: "contacts", Title: "Contacts", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{
		Name: "list_contacts", Description: "List the user's imports.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, tools.list)
	mcp.AddTool(server, &mcp.Tool{
		Name: "import_contacts", Description: "Import contacts, after asking the user where they go.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)},
	}, tools.add)
	mcp.AddTool(server, &mcp.Tool{Name: "remove_import", Description: "Remove the contacts of one import."}, tools.remove)
	addVerifySender(a, server)
	return a.add("contacts", mcpapp.Handler(server, a.secrets("contacts")))
}

const destinationForm = `{
	"type": "object",
	"properties": {
		"workspace": {"type": "string", "title": "Workspace", "enum": ["sales", "support", "ops"], "enumNames": ["Sales", "Support", "Ops"]},
		"tag": {"type": "string", "title": "Tag (optional)"},
		"notify": {"type": "boolean", "title": "Notify the team", "default": false}
	},
	"required": ["workspace"]
}`

const maxCSVBytes = 1 << 20

type contacts struct{ books state[addressBook] }

type addressBook struct {
	Imports []contactImport
	Made    int
}

type destination struct {
	Workspace string `json:"workspace"`
	Tag       string `json:"tag"`
	Notify    bool   `json:"notify"`
}

type contactImport struct {
	ID       string      `json:"import_id"`
	Imported int         `json:"imported"`
	Answer   destination `json:"answer"`
	Names    []string    `json:"names"`
}

func (c contacts) list(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	book, err := c.books.read(mcpapp.CallOf(request).User)
	return nil, map[string]any{"imports": append([]contactImport{}, book.Imports...)}, err
}

type importArgs struct {
	CSV *app.File `json:"csv,omitempty"`
}

func (c contacts) add(ctx context.Context, request *mcp.CallToolRequest, args importArgs) (*mcp.CallToolResult, any, error) {
	names, err := namesIn(ctx, args.CSV)
	if err != nil {
		return nil, nil, err
	}
	answer, err := mcpapp.Elicit[destination](ctx, "Which workspace should the contacts go into?", destinationForm)
	if err != nil {
		return nil, nil, err
	}
	if !answer.Accepted() {
		return nil, nil, errors.New("the user cancelled the import")
	}
	result, err := c.books.change(mcpapp.CallOf(request), func(book *addressBook) (any, error) {
		book.Made++
		made := contactImport{fmt.Sprintf("import_%d", book.Made), len(names), answer.Content, names}
		book.Imports = append(book.Imports, made)
		return made, nil
	})
	var made contactImport
	if err := cmp.Or(err, json.Unmarshal(result, &made)); err != nil {
		return nil, nil, err
	}
	body := fmt.Sprintf("**%d** contacts are now in the **%s** workspace.", made.Imported, made.Answer.Workspace)
	if made.Answer.Notify {
		body += " The team has been told."
	}
	return &mcp.CallToolResult{Meta: app.Notice("Contacts imported", body)}, made, nil
}

type removeImportArgs struct {
	ID string `json:"import_id"`
}

func (c contacts) remove(_ context.Context, request *mcp.CallToolRequest, args removeImportArgs) (*mcp.CallToolResult, any, error) {
	result, err := c.books.change(mcpapp.CallOf(request), func(book *addressBook) (any, error) {
		i := slices.IndexFunc(book.Imports, func(made contactImport) bool { return made.ID == args.ID })
		if i < 0 {
			return nil, errors.New("those contacts have already been removed")
		}
		removed := book.Imports[i].Imported
		book.Imports = slices.Delete(book.Imports, i, i+1)
		return map[string]int{"removed": removed}, nil
	})
	return nil, result, err
}

// namesIn reads the first column below the heading row.
func namesIn(ctx context.Context, file *app.File) ([]string, error) {
	if file == nil {
		return []string{"Sample contact A", "Sample contact B", "Sample contact C"}, nil
	}
	if file.Size > maxCSVBytes {
		return nil, fmt.Errorf("%s is over 1 MB", file.Name)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.URL, nil)
	if err != nil {
		return nil, fmt.Errorf("%s has no usable link", file.Name)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s could not be downloaded", file.Name)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s could not be downloaded", file.Name)
	}
	reader := csv.NewReader(io.LimitReader(response.Body, maxCSVBytes))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	rows, err := reader.ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, fmt.Errorf("%s is not a CSV file with a heading row and a contact", file.Name)
	}
	var names []string
	for _, row := range rows[1:] {
		names = append(names, strings.TrimSpace(row[0]))
	}
	return names, nil
}
