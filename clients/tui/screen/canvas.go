package screen

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"agentls/clients/tui/styled"
)

// Frame is the live part of the screen: rows that may yet change, and the cursor's place in them.
type Frame struct {
	Rows     []string
	Row, Col int
}

// Canvas draws frames from the cursor's line downward, and writes only the rows that changed.
type Canvas struct {
	out   io.Writer
	width int
	shown []string
	// The cursor's place, counted from the first row shown.
	row, col int
	// stale tells that the rows shown are no longer what the terminal holds.
	stale bool
	buf   []byte
}

// NewCanvas returns a canvas that starts at the cursor's line.
func NewCanvas(out io.Writer, width int) *Canvas { return &Canvas{out: out, width: width, stale: true} }

// Resize makes the next frame a full one. Terminals rewrap rows that no longer fit,
// which moves the first row away from the cursor.
func (c *Canvas) Resize(width int) {
	if width < c.width && !c.stale {
		above := c.col / width
		for _, row := range c.shown[:min(c.row, len(c.shown))] {
			above += max(styled.Width(row)-1, 0) / width
		}
		c.row += above
	}
	c.width = width
	c.shown, c.stale = nil, true
}

// Draw prints finished rows, which are never touched again, and the frame below them, in one write.
// The frame must not be taller than the screen. The canvas keeps its rows.
func (c *Canvas) Draw(finished []string, frame Frame) error {
	c.buf = c.buf[:0]
	if len(finished) > 0 || !c.extend(frame) {
		c.repaint(c.refit(finished), frame)
	}
	c.shown, c.stale = frame.Rows, false
	if len(c.buf) == 0 {
		return nil
	}
	_, err := c.out.Write(c.buf)
	return err
}

// Leave prints finished rows, erases the frame, and leaves the cursor on an empty line.
func (c *Canvas) Leave(finished []string) error {
	err := c.Draw(finished, Frame{Rows: []string{""}})
	c.shown, c.stale = nil, true
	return err
}

// extend handles the frames that typing makes, in which at most text was added at the cursor.
func (c *Canvas) extend(frame Frame) bool {
	if c.stale || len(frame.Rows) != len(c.shown) || frame.Row != c.row {
		return false
	}
	for i, row := range frame.Rows {
		if i != c.row && row != c.shown[i] {
			return false
		}
	}
	added, ok := strings.CutPrefix(frame.Rows[c.row], c.shown[c.row])
	if !ok || added != "" && (added[0] >= utf8.RuneSelf || styled.Width(c.shown[c.row]) != c.col) {
		return false
	}
	end := c.col + styled.Width(added)
	if end >= c.width {
		return false
	}
	c.buf = append(c.buf, added...)
	c.col = end
	if frame.Col != end {
		c.moveToCol(frame.Col)
	}
	return true
}

func (c *Canvas) repaint(finished []string, frame Frame) {
	c.buf = append(c.buf, ansi.SetModeSynchronizedOutput+ansi.HideCursor...)
	for i, row := range finished {
		c.paint(i, row)
	}
	for i, row := range frame.Rows {
		c.paint(len(finished)+i, row)
	}
	if total := len(finished) + len(frame.Rows); total < len(c.shown) {
		c.moveToRow(total)
		c.buf = append(c.buf, "\r"+ansi.EraseScreenBelow...)
	}
	c.moveToRow(len(finished) + frame.Row)
	c.moveToCol(frame.Col)
	c.row = frame.Row
	c.buf = append(c.buf, ansi.ShowCursor+ansi.ResetModeSynchronizedOutput...)
}

func (c *Canvas) paint(i int, row string) {
	if i < len(c.shown) && c.shown[i] == row {
		return
	}
	c.moveToRow(i)
	if i == 0 && c.stale {
		// From the second column: tmux saves the screen to its history when it is erased from the corner.
		c.buf = append(c.buf, "\r "+ansi.EraseScreenBelow...)
	}
	c.buf = append(c.buf, "\r"+ansi.EraseLineRight...)
	c.buf = append(c.buf, styled.Fit(row, c.width)...)
}

// refit breaks finished rows that were laid out before the window narrowed, so that none is cut short.
func (c *Canvas) refit(rows []string) []string {
	var fitted []string
	for _, row := range rows {
		for styled.Width(row) > c.width && c.width > 1 {
			head := ansi.Truncate(row, c.width, "")
			fitted = append(fitted, head)
			row = ansi.TruncateLeft(row, styled.Width(head), "")
		}
		fitted = append(fitted, row)
	}
	return fitted
}

// moveToRow goes down by line feeds, which scroll where the screen ends.
func (c *Canvas) moveToRow(row int) {
	if row < c.row {
		c.csi(c.row-row, 'A')
	}
	for ; c.row < row; c.row++ {
		c.buf = append(c.buf, '\n')
	}
	c.row = row
}

func (c *Canvas) moveToCol(col int) {
	c.csi(col+1, 'G')
	c.col = col
}

func (c *Canvas) csi(n int, final byte) {
	c.buf = append(strconv.AppendInt(append(c.buf, "\x1b["...), int64(n), 10), final)
}
