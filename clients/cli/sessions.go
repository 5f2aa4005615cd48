package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"agentls/clients/conn"
	"agentls/internal/base/safetext"
	"agentls/server/api"
	"agentls/session/state"
)

const dateAndTime = "2006-01-02 15:04"

// List prints the newest sessions that hold all the words, of the working folder or of all.
func (c *CLI) List(ctx context.Context, words []string, all bool, limit int) error {
	params := api.ListParams{Query: strings.Join(words, " "), Limit: limit, External: true}
	if !all {
		params.Cwd = c.Client.Cwd()
	}
	result, err := conn.Call(ctx, c.Client, api.SessionList, params)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.printJSON(result)
	case len(result.Sessions) > 0:
		return c.printTable(result.Sessions, all)
	case all:
		c.note("No sessions.")
	default:
		c.note("No sessions in this folder; --all looks in every folder.")
	}
	return nil
}

func (c *CLI) printTable(sessions []state.Session, withFolder bool) error {
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	row := func(id, status, updated, folder, title string) {
		if withFolder {
			updated += "\t" + safetext.Line(folder)
		}
		// The table holds its rows, and its first error, until Flush.
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			safetext.Line(id), safetext.Line(status), updated, safetext.Line(title))
	}
	row("ID", "STATUS", "UPDATED", "FOLDER", "TITLE")
	for _, s := range sessions {
		updated := time.UnixMilli(s.UpdatedAt).Format(dateAndTime)
		row(s.ID, string(s.Status), updated, s.Cwd, cmp.Or(s.Title, "(untitled)"))
	}
	return table.Flush()
}

// Export prints a whole transcript as markdown, or as a snapshot in JSON.
func (c *CLI) Export(ctx context.Context, id string) error {
	if c.JSON {
		return c.exportSnapshot(ctx, id)
	}
	result, err := conn.Call(ctx, c.Client, api.SessionExport, api.SessionParams{SessionID: id})
	for err == nil {
		if err := c.print(result.Markdown); err != nil || result.Next == "" {
			return err
		}
		more := api.ExportMoreParams{SessionID: id, Cursor: result.Next}
		result, err = conn.Call(ctx, c.Client, api.SessionExportMore, more)
	}
	return err
}

func (c *CLI) exportSnapshot(ctx context.Context, id string) error {
	snapshot, err := conn.Call(ctx, c.Client, api.SessionAttach, api.AttachParams{SessionID: id, Limit: conn.MaxItems})
	for err == nil && snapshot.HasMore && len(snapshot.Items) > 0 {
		var page api.ItemsResult
		older := api.ItemsParams{SessionID: id, Before: snapshot.Items[0].ID, Limit: conn.MaxItems}
		page, err = conn.Call(ctx, c.Client, api.SessionItems, older)
		snapshot.Items = slices.Concat(page.Items, snapshot.Items)
		snapshot.HasMore = page.HasMore
	}
	if err != nil {
		return err
	}
	return c.printJSON(snapshot)
}

// Delete deletes sessions, up to the first that it cannot.
func (c *CLI) Delete(ctx context.Context, ids []string) error {
	for _, id := range ids {
		params := api.SessionParams{SessionID: id}
		_, err := conn.Call(ctx, c.Client, api.SessionDelete, params)
		switch {
		case err != nil:
		case c.JSON:
			err = c.printJSON(params)
		default:
			err = c.print("Deleted " + id + ", with the versions of files that it kept\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
