/** A column of longer texts is still easy to read at this many characters. */
const readableColumn = 20;
const cellPadding = 3;

/** Readies a table for a view that is too narrow for it, where the style sheet shows each row as a list. */
export function labelCells(table: HTMLTableElement): void {
  const headings = [...(table.rows[0]?.cells ?? [])].map((cell) => cell.textContent);
  const widths = headings.map(() => 0);
  for (const row of table.rows) {
    for (const [i, cell] of [...row.cells].entries()) {
      cell.dataset.label = headings[i];
      if (cell.textContent.length > readableColumn) cell.className = "long";
      widths[i] = Math.max(widths[i] ?? 0, Math.min(cell.textContent.length, readableColumn));
    }
  }
  const width = widths.reduce((sum, column) => sum + column + cellPadding, 0);
  if (width > 40 && table.rows.length > 1) table.className = width > 70 ? "widest" : "wide";
}
