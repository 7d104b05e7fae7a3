// The microphone, as frames of 16-bit mono PCM.
import { Problem } from './voice-panel.js';

export const INSECURE = 'Browsers give the microphone only to HTTPS pages and to localhost. Open Respool at an https:// address.';
export const DENIED = 'The microphone is blocked. Allow it for this site, with the icon beside the address, and try again.';
export const MISSING = 'No microphone was found. Connect one, and try again.';
const BUSY = 'The microphone could not be started. Close other programs that use it, and try again.';
const LOST = 'The microphone was disconnected or taken away. Check it, and try again.';

/**
 * @typedef {object} Microphone
 * @property {AudioContext} context
 * @property {(muted: boolean) => void} mute sends silence instead
 * @property {() => void} close
 */

/**
 * @param {number} rate
 * @param {(pcm: ArrayBuffer, rms: number) => void} onFrame is called every 40 ms
 * @param {(problem: string) => void} onLost
 * @returns {Promise<Microphone>}
 */
export async function openMicrophone(rate, onFrame, onLost) {
  const stream = await ask();
  const [track] = stream.getAudioTracks();
  track.onended = () => onLost(LOST);
  let context = new AudioContext({ sampleRate: rate });
  const close = () => {
    track.stop();
    context.close();
  };
  try {
    let source;
    try {
      source = context.createMediaStreamSource(stream);
    } catch {
      // Firefox does not resample a stream, so there the worklet does.
      context.close();
      context = new AudioContext();
      source = context.createMediaStreamSource(stream);
    }
    await context.audioWorklet.addModule(new URL('voice-worklet.js', import.meta.url));
    const node = new AudioWorkletNode(context, 'microphone', { channelCount: 1, channelCountMode: 'explicit', processorOptions: { rate } });
    node.port.onmessage = ({ data }) => track.readyState === 'live' && onFrame(data.pcm, data.rms);
    // Its output is silent. Some browsers run only what leads to the speaker.
    source.connect(node).connect(context.destination);
  } catch (error) {
    close();
    throw error;
  }
  return {
    context,
    close,
    mute(muted) {
      track.enabled = !muted;
    },
  };
}

async function ask() {
  if (!isSecureContext) throw new Problem(INSECURE);
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true } });
  } catch (error) {
    const name = error instanceof DOMException ? error.name : '';
    throw new Problem(/NotAllowed|Security/.test(name) ? DENIED : /NotFound|Overconstrained/.test(name) ? MISSING : BUSY);
  }
}
