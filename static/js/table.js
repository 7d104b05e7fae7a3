// Sorts the rows of a table widget. It is loaded by the first press of a column's heading.

/** @typedef {{column: number, direction: number}} Order */

/** @type {Map<string, Order>} the reader's choices, by the table's id */
const orders = new Map();
/** @type {WeakMap<Element, HTMLTableRowElement[]>} */
const unsorted = new WeakMap();
const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {string} text such as "-4", "$1,204.10" or "12 ms"; a date or a version is not a number */
function number(text) {
  const found = /^([-+−]?)[$€£¥]?(-?(?:\d[\d,]*\.?\d*|\.\d+)(?:e[-+]?\d+)?)\D*$/i.exec(text);
  return found ? Number(found[2].replaceAll(',', '')) * (found[1] && found[1] !== '+' ? -1 : 1) : Number.NaN;
}

/**
 * @param {HTMLTableElement} table
 * @param {Order} order a direction of zero restores the rows as they came
 */
function arrange(table, { column, direction }) {
  const body = table.tBodies[0];
  const sorted = table.querySelector('[aria-sort]');
  if (!sorted) unsorted.set(table, [...body.rows]);
  sorted?.removeAttribute('aria-sort');
  if (direction) table.rows[0].cells[column]?.setAttribute('aria-sort', direction > 0 ? 'ascending' : 'descending');
  const keyed = (unsorted.get(table) ?? []).map((row) => {
    const text = row.cells[column]?.textContent?.trim() ?? '';
    return { row, text, value: number(text) };
  });
  /** Numbers come first and empty cells last, in either direction. @param {typeof keyed[0]} key */
  const rank = ({ text, value }) => (text === '' ? 2 : Number.isNaN(value) ? 1 : 0);
  if (direction) keyed.sort((a, b) => rank(a) - rank(b) || direction * (a.value - b.value || collator.compare(a.text, b.text)));
  body.append(...keyed.map(({ row }) => row));
}

/** Goes from ascending to descending to unsorted. @param {HTMLElement} button in a column's heading */
export function sort(button) {
  const table = /** @type {HTMLTableElement} */ (button.closest('table'));
  const column = /** @type {HTMLTableCellElement} */ (button.parentElement).cellIndex;
  const last = orders.get(table.id);
  const order = { column, direction: last?.column !== column ? 1 : last.direction > 0 ? -1 : 0 };
  if (order.direction) orders.set(table.id, order);
  else orders.delete(table.id);
  arrange(table, order);
}

// A table that is updated in place arrives unsorted.
document.addEventListener('patched', () => {
  for (const [id, order] of orders) {
    const table = document.getElementById(id);
    if (table instanceof HTMLTableElement && table.rows[0].cells[order.column]) {
      if (!table.querySelector('[aria-sort]')) arrange(table, order);
    } else {
      orders.delete(id);
    }
  }
});
