// A call: the microphone goes to the server, and its speech to the speaker. Transcripts come by the page's own stream.
import { announce, byId, on } from './page.js';
import { openMicrophone } from './voice-microphone.js';
import { complain, describe, level, press, show, threadURL } from './voice-panel.js';
import { connect } from './voice-socket.js';
import { Speaker } from './voice-speaker.js';

const RATE = 24_000;
/** Milliseconds from a release to the turn's end, for the audio that is still on its way. */
const TAIL = 200;

/** @type {Record<string, string>} */
const WORDS = {
  asking: 'Allow the microphone',
  connecting: 'Connecting…',
  reconnecting: 'Reconnecting…',
  listening: 'Listening',
  hearing: 'Hearing you',
  thinking: 'Thinking…',
  speaking: 'Speaking',
  waiting: 'Waiting…',
  muted: 'Muted',
  ready: 'Ready',
  ended: 'No call',
};

/**
 * @typedef {object} Line
 * @property {import('./voice-microphone.js').Microphone} microphone
 * @property {Speaker} speaker
 * @property {ReturnType<typeof connect>} socket
 */

/** @type {Line | undefined} */
let line;
/** Counts starts and stops, so that a microphone that is allowed late is not kept. */
let attempt = 0;
let state = 'ended';
let epoch = 0;
let manual = localStorage.getItem('voice-manual') === 'yes';
let muted = sessionStorage.getItem('voice-muted') === 'yes';
let held = false;
let releasing = 0;
let ticker = 0;
/** @type {WakeLockSentinel | undefined} */
let awake;

/** @param {string} [next] */
function draw(next = state) {
  state = next;
  const shown = state !== 'listening' ? state : manual ? 'ready' : muted ? 'muted' : state;
  show(shown, WORDS[shown]);
  byId('voice-manual').textContent = manual ? 'Hands-free' : 'Push to talk';
  byId('voice-end').textContent = state === 'ended' ? 'Close' : 'End';
  press('voice-mute', muted);
  press('voice-talk', held);
  byId('voice-talk').hidden = !manual;
  byId('voice-mute').hidden = manual;
  // A page that was not tapped yet may not be allowed to make sound.
  byId('voice-sound').hidden = state.endsWith('connecting') || !contexts().some((context) => context.state !== 'running');
  line?.microphone.mute(muted && !manual);
}

const contexts = () => (line ? [line.speaker.context, line.microphone.context] : []);

async function start() {
  const mine = ++attempt;
  complain();
  draw('asking');
  try {
    const microphone = await openMicrophone(RATE, heard, fail);
    if (mine !== attempt) return microphone.close();
    const speaker = new Speaker(RATE, (bytes) => line?.socket.send({ type: 'played', epoch, bytes }));
    const socket = connect({ address, onSignal, onAudio: (pcm) => speaker.play(pcm), onDrop });
    line = { microphone, speaker, socket };
    for (const context of contexts()) context.onstatechange = () => line && draw();
    draw('connecting');
    stayAwake();
  } catch (error) {
    if (mine === attempt) fail(describe(error));
  }
}

function hangUp() {
  attempt++;
  line?.socket.close();
  line?.microphone.close();
  line?.speaker.context.close();
  awake?.release();
  line = awake = undefined;
  reset();
  level(0);
  draw('ended');
}

/** Forgets what belonged to one connection. */
function reset() {
  line?.speaker.flush();
  clearTimeout(releasing);
  epoch = releasing = 0;
  held = false;
  countdown(0);
}

/** @param {string} problem */
function fail(problem) {
  hangUp();
  complain(problem, start);
}

function onDrop() {
  reset();
  draw('reconnecting');
}

function address() {
  const url = threadURL('/voice/call');
  if (manual) url.searchParams.set('manual', '1');
  return url;
}

/**
 * @param {ArrayBuffer} pcm
 * @param {number} rms
 */
function heard(pcm, rms) {
  const open = !manual || held || releasing > 0;
  if (open) line?.socket.send(pcm);
  level(line?.speaker.rms ?? (open ? rms : 0));
}

/** @param {import('./voice-socket.js').Signal} signal */
function onSignal({ type, text = '', epoch: flushed = 0, ms = 0 }) {
  if (type === 'state') {
    if (text === 'hearing' && state !== text) complain();
    draw(text === 'connecting' && state === 'reconnecting' ? state : text);
  } else if (type === 'flush') {
    line?.speaker.flush();
    epoch = flushed;
  } else if (type === 'countdown') countdown(ms);
  else if (type === 'notice') complain(text);
  else if (type === 'stored') history.replaceState(null, '', threadURL('').pathname);
  else if (type === 'switch') location.assign(`/t/${encodeURIComponent(text)}`);
  else if (type === 'end') fail(text);
}

/** @param {number} ms the server keeps the time, and says when it is over */
function countdown(ms) {
  clearInterval(ticker);
  byId('voice-countdown').hidden = !ms;
  if (!ms) return;
  const end = performance.now() + ms;
  const tick = () => byId('voice-seconds').replaceChildren(`${Math.max(1, Math.ceil((end - performance.now()) / 1000))} s`);
  ticker = setInterval(tick, 100);
  tick();
  announce('The plan starts in five seconds. Speak, or press Escape, to cancel.');
}

/** A phone that locks its screen takes the microphone away. */
async function stayAwake() {
  if (!line || document.hidden) return;
  awake = await navigator.wakeLock?.request().catch(() => undefined);
  if (!line) awake?.release();
}

/** @param {boolean} down */
function talk(down) {
  if (!line || !manual || down === held) return;
  held = down;
  if (down && !releasing) line.socket.send({ type: 'press' });
  clearTimeout(releasing);
  releasing = down ? 0 : setTimeout(release, TAIL);
  draw();
}

function release() {
  releasing = 0;
  line?.socket.send({ type: 'release' });
}

on('click', '#voice-manual', () => {
  talk(false);
  manual = !manual;
  localStorage.setItem('voice-manual', manual ? 'yes' : '');
  line?.socket.send({ type: manual ? 'manual' : 'hands-free' });
  draw();
  if (manual) byId('voice-talk').focus();
});

/** @param {boolean} mute */
function setMuted(mute) {
  muted = mute;
  sessionStorage.setItem('voice-muted', muted ? 'yes' : '');
}

on('click', '#voice-mute', () => {
  setMuted(!muted);
  draw();
});
on('click', '#voice-cancel', () => line?.socket.send({ type: 'cancel' }));
on('click', '#voice-sound', () => Promise.all(contexts().map((context) => context.resume())));
on('pointerdown', '#voice-talk', (button, event) => {
  button.setPointerCapture(event.pointerId);
  talk(true);
});
on('lostpointercapture', '#voice-talk', () => talk(false));
on('contextmenu', '#voice-talk', (_, event) => event.preventDefault());
// Assistive technology clicks without a press, so for it the button is a switch.
on('click', '#voice-talk', (_, event) => event.detail === 0 && talk(!held));

addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && line && !byId('voice-countdown').hidden) line.socket.send({ type: 'cancel' });
  const elsewhere = /** @type {Element} */ (event.target).closest('input, textarea, select, summary, dialog, button:not(#voice-talk)');
  if (event.code !== 'Space' || !line || !manual || elsewhere) return;
  event.preventDefault();
  talk(true);
});
addEventListener('keyup', (event) => {
  if (event.code !== 'Space' || !held) return;
  event.preventDefault();
  talk(false);
});
addEventListener('blur', () => talk(false));
document.addEventListener('visibilitychange', stayAwake);

/** @returns {import('./voice.js').Mode} */
export function create() {
  // The microphone button gives way to the panel, and so does its focus.
  if (document.activeElement === byId('mic')) byId('voice').focus();
  document.documentElement.classList.add('calling');
  return {
    start,
    stop(leaving) {
      hangUp();
      document.documentElement.classList.remove('calling');
      if (!leaving) setMuted(false);
    },
  };
}
