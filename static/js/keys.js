// Shortcuts. What they do loads on demand.
import { byId, on } from './page.js';

const scroller = byId('scroll');
const box = /** @type {HTMLElement | null} */ (document.querySelector('#composer textarea'));
// On a Mac, Control+K edits text.
export const mac = /Mac|iP/.test(navigator.platform);
if (mac) byId('search-link').lastElementChild?.replaceChildren('⌘K');
/** @type {string[] | undefined} keys pressed while the palette loads */
let early;

function palette() {
  if (early) return;
  early = [];
  import('./palette.js').then((module) => module.open(early ?? [])).finally(() => (early = undefined));
}

on('click', '#search-link', (_, e) => {
  if (e.metaKey || e.ctrlKey) return;
  e.preventDefault();
  palette();
});

on('keydown', 'body', (_, e) => {
  const target = /** @type {HTMLElement} */ (e.target);
  // Non-Latin layouts go by the key's place.
  const key = (e.key > '~' ? e.code.replace('Key', '') : e.key)?.toLowerCase();
  if (e.isComposing || e.altKey) return;
  if (key === 'k' && !e.shiftKey && (mac ? e.metaKey : e.ctrlKey)) palette();
  else if (e.ctrlKey || e.metaKey) return;
  else if (early && /^(.|Enter|Backspace)$/u.test(e.key)) {
    early.push(e.key);
    e.stopPropagation();
  } else if (e.repeat || document.querySelector('dialog:modal, :popover-open')) return;
  else if (key === 'escape' && (target === box || target === scroller)) (target === box ? scroller : box)?.focus();
  else if (!/^[nijksc?]$/.test(key) || target.matches('input, textarea, select') || document.cookie.includes('single_keys=off')) return;
  else if (key === 'i') box?.focus();
  else import('./shortcuts.js').then((module) => module.run(key));
  e.preventDefault();
});

// After J or K, stay out of the composer.
if (location.hash === '#scroll') scroller.focus();
