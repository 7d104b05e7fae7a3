// The microphone button. It opens the voice panel, and starts a call or dictation in it.
import { request } from './bridge.js';
import { byId, on, toast } from './page.js';
import { hide, reveal, threadURL } from './voice-panel.js';

/** @typedef {{start: () => void, stop: (leaving: boolean) => void, tap?: () => void}} Mode tap is for the microphone button, while the panel is open */

/** A call, or reading aloud, goes on in the thread that the person moves to within this many milliseconds. */
const HANDOVER = 15_000;

/** @type {Mode | undefined} */
let mode;
let opening = false;

/** @param {boolean} resumed by a change of page, and not by a tap */
async function open(resumed) {
  opening = true;
  try {
    const { error } = await request(threadURL('/voice').href);
    if (error) return toast(error);
    const calls = byId('voice').dataset.mode === 'call';
    const [module] = await Promise.all([calls ? import('./voice-call.js') : import('./voice-dictation.js'), reveal()]);
    mode = module.create();
    if (calls || !resumed) mode.start();
  } catch {
    hide();
    toast('Voice could not be loaded. Check the connection, and reload the page.');
  } finally {
    opening = false;
  }
}

/** @param {boolean} leaving the page */
function close(leaving = false) {
  mode?.stop(leaving);
  mode = undefined;
  hide();
}

/** For a tap on the microphone. */
export function toggle() {
  if (opening) return;
  if (mode) mode.tap?.();
  else open(false);
}

/** For a page that follows one on which the panel was open. */
export function resume() {
  const left = Number(sessionStorage.getItem('voice'));
  sessionStorage.removeItem('voice');
  if (Date.now() - left < HANDOVER) open(true);
}

on('click', '#voice-end', () => {
  close();
  byId('mic').focus();
});

addEventListener('pagehide', () => {
  if (mode && byId('voice').dataset.state !== 'ended') sessionStorage.setItem('voice', String(Date.now()));
  close(true);
});
