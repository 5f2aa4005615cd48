package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/term"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/qr"
	"agentls/internal/base/safetext"
	"agentls/server/api"
)

// WebLink turns the page on and prints a link. A pipe gets the link alone.
func (c *CLI) WebLink(ctx context.Context) error {
	link, err := callWeb(ctx, c, api.WebLink, struct{}{})
	if err != nil {
		return err
	}
	for _, remark := range link.Remarks {
		c.note("%s", remark)
	}
	c.note("The link lets one browser in, until %s.", time.UnixMilli(link.ExpiresAt).Format("15:04"))
	if c.JSON {
		return c.printJSON(map[string]string{"url": link.URL})
	}
	// What is to be scanned and copied comes last, where a short terminal still shows it.
	if err := c.printCode(link.QR); err != nil {
		return err
	}
	return c.print(safetext.Line(link.URL) + "\n")
}

func (c *CLI) printCode(lines []string) error {
	if len(lines) == 0 || !term.IsTerminal(c.Stdout.Fd()) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	needed := utf8.RuneCountInString(lines[0])
	if columns, _, _ := term.GetSize(c.Stdout.Fd()); columns > 0 && columns < needed {
		c.note("The QR code needs a terminal of %d columns.", needed)
		return nil
	}
	var code strings.Builder
	for _, line := range lines {
		code.WriteString(qr.OnWhite(safetext.Text(line)) + "\n")
	}
	_, err := io.WriteString(c.Stdout, code.String())
	return err
}

// WebStop turns the page off.
func (c *CLI) WebStop(ctx context.Context) error {
	web, err := callWeb(ctx, c, api.WebStatus, struct{}{})
	if err != nil {
		return err
	}
	if _, err := callWeb(ctx, c, api.WebStop, struct{}{}); err != nil {
		return err
	}
	switch {
	case c.JSON:
		return c.printJSON(api.Web{Devices: web.Devices})
	case web.URL == "":
		return c.print("The page is off already.\n")
	case len(web.Devices) > 0:
		return c.print("Turned the page off. Its devices get in again when it is on; see `agentls web devices`.\n")
	default:
		return c.print("Turned the page off.\n")
	}
}

// WebDevices lists the browsers that may use the page.
func (c *CLI) WebDevices(ctx context.Context) error {
	web, err := callWeb(ctx, c, api.WebStatus, struct{}{})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.printJSON(web)
	case len(web.Devices) == 0:
		c.note("No devices. `agentls web` makes a link that lets one in.")
		return nil
	}
	rows := [][]string{{"ID", "NAME", "ADDED", "LAST SEEN"}}
	for _, device := range web.Devices {
		seen := time.UnixMilli(device.SeenAt).Format(dateAndTime)
		if device.Connected {
			seen = "connected"
		}
		rows = append(rows, []string{device.ID, device.Name, time.UnixMilli(device.AddedAt).Format(dateAndTime), seen})
	}
	if err := c.printRows(rows); err != nil {
		return err
	}
	if web.URL == "" {
		c.note("The page is off.")
	} else {
		c.note("The page is at %s", web.URL)
	}
	return nil
}

// WebRevoke cuts devices off for good: those with the ids, or all if there are no ids.
func (c *CLI) WebRevoke(ctx context.Context, ids []string) error {
	web, err := callWeb(ctx, c, api.WebStatus, struct{}{})
	if err != nil {
		return err
	}
	names, all := map[string]string{}, len(ids) == 0
	for _, device := range web.Devices {
		names[device.ID] = device.Name
		if all {
			ids = append(ids, device.ID)
		}
	}
	if len(ids) == 0 {
		c.note("No devices.")
		return nil
	}
	if _, err := callWeb(ctx, c, api.WebRevoke, api.RevokeParams{DeviceIDs: ids}); err != nil {
		return err
	}
	for _, id := range ids {
		if c.JSON {
			err = c.printJSON(map[string]string{"deviceId": id})
		} else {
			err = c.print(safetext.Line("Revoked "+id+" ("+names[id]+").") + "\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// callWeb explains a server that has no page. An older daemon makes way for a newer program only once it is idle.
func callWeb[P, R any](ctx context.Context, c *CLI, method api.Request[P, R], params P) (R, error) {
	result, err := conn.Call(ctx, c.Client, method, params)
	if problem.Is(err, problem.MethodNotFound) {
		err = problem.Failed.Errorf("the daemon is an older agentls, which has no web page; it stays while it has " +
			"work or clients, so let those end, or run `agentls daemon stop`")
	}
	return result, err
}
