// The voice panel's state, meter and errors, which calls and dictation share.
import { byId, on } from './page.js';

/** An error whose message is for the person. */
export class Problem extends Error {}

/** @type {(() => void) | undefined} */
let retry;

/**
 * The address of an action on this thread. The query describes a thread that is not stored yet, or a branch.
 * @param {string} action
 */
export function threadURL(action) {
  const url = new URL(byId('composer').getAttribute('action') ?? '', location.href);
  url.pathname = url.pathname.replace(/\/messages$/, action);
  return url;
}

/** Shows the panel once its styles are there. */
export async function reveal() {
  const styles = /** @type {HTMLLinkElement} */ (byId('voice').querySelector('link'));
  if (!styles.sheet) await new Promise((load, error) => Object.assign(styles, { onload: load, onerror: error }));
  byId('voice').hidden = false;
  press('mic', true);
}

export function hide() {
  byId('voice').hidden = true;
  press('mic', false);
}

/**
 * @param {string} id
 * @param {boolean} pressed
 */
export const press = (id, pressed) => byId(id).setAttribute('aria-pressed', String(pressed));

/**
 * @param {string} state
 * @param {string} words
 */
export function show(state, words) {
  byId('voice').dataset.state = state;
  byId('voice-state').textContent = words;
}

/** @param {number} rms of samples between -1 and 1; the meter spans 50 dB */
export function level(rms) {
  const share = Math.max(0, Math.min(1, (20 * Math.log10(rms) + 60) / 50));
  byId('voice-meter').style.setProperty('--level', share.toFixed(2));
}

/**
 * Says what went wrong, or with no text takes that away.
 * @param {string} [text]
 * @param {() => void} [again] is how to try again. Without it, the text can only be dismissed.
 */
export function complain(text = '', again = undefined) {
  retry = again;
  byId('voice-problem').hidden = !text;
  byId('voice-problem').querySelector('p')?.replaceChildren(text);
  byId('voice-remedies').hidden = !again;
  byId('voice-dismiss').hidden = Boolean(again);
  document.getElementById('voice-settings')?.toggleAttribute('hidden', !text.includes('Settings'));
  byId('voice-help').hidden = isSecureContext;
  byId('voice-retry').hidden = !isSecureContext;
}

/** @param {unknown} error */
export const describe = (error) => (error instanceof Problem ? error.message : `This browser's audio failed: ${error}`);

on('click', '#voice-retry', () => {
  byId('voice').focus();
  retry?.();
});
on('click', '#voice-dismiss', () => {
  byId('voice').focus();
  complain();
});
