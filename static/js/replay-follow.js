// Keeps what is happening at the player's moment in view.
import { byId, on } from './page.js';

const stage = byId('replay-stage');
let following = true;
/** @type {HTMLDetailsElement | null} the step that was opened for the viewer */
let opened = null;

stage.classList.add('steered');
function leave() {
  following = false;
}
// Intent is read from the input as well, because playing can outrun a small scroll.
stage.addEventListener('wheel', (event) => event.deltaY < 0 && leave(), { passive: true });
stage.addEventListener('touchmove', leave, { passive: true });
let lastTop = 0;
stage.addEventListener('scroll', () => {
  const gap = stage.scrollHeight - stage.scrollTop - stage.clientHeight;
  if (stage.scrollTop < lastTop && gap > 32) following = false;
  else if (stage.scrollTop > lastTop && gap < 32) following = true;
  lastTop = stage.scrollTop;
});
on('click', '#replay-stage summary', (summary) => {
  following = false;
  if (summary.parentElement === opened) opened = null;
});
new ResizeObserver(toEnd).observe(byId('log'));

function toEnd() {
  if (!following) return;
  stage.scrollTop = stage.scrollHeight;
  lastTop = stage.scrollTop;
}

/**
 * Scrolls a pane no further than it must to show a row with some of its neighbours.
 * @param {HTMLElement} pane
 * @param {Element | null | undefined} row
 */
function keepInView(pane, row) {
  if (!row) return;
  const outer = pane.getBoundingClientRect();
  const inner = row.getBoundingClientRect();
  const margin = Math.min(inner.height * 1.5, (outer.height - inner.height) / 2);
  pane.scrollTop += Math.min(0, inner.top - margin - outer.top) || Math.max(0, inner.bottom + margin - outer.bottom);
}

/** @param {boolean} byHand whether the viewer has just moved, which ends any reading of their own */
export function reveal(byHand) {
  following ||= byHand;
  const message = byId('messages')?.lastElementChild;
  const step = /** @type {HTMLDetailsElement | null} */ (message?.hasAttribute('aria-busy') ? message.querySelector('.step:last-child') : null);
  if (step !== opened && following) {
    if (opened) opened.open = false;
    opened = step?.open ? null : step;
    if (opened) opened.open = true;
  }
  toEnd();
  const current = byId('replay-events').querySelector('[aria-current]');
  if (document.activeElement?.matches('.event') && current instanceof HTMLElement) current.focus({ preventScroll: true });
  keepInView(byId('replay-events'), current);
  keepInView(byId('replay-time'), [...document.querySelectorAll('.bar[aria-current]')].at(-1));
}
