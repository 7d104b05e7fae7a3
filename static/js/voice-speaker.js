// Plays frames of PCM16 back to back, and reports each one that has been heard.

/** Seconds of delay before a first frame, so that the next one is there in time. */
const CUSHION = 0.08;

export class Speaker {
  /** @type {Map<AudioBufferSourceNode, number>} the frames yet to end, in order, with their loudness */
  #queued = new Map();
  #end = 0;

  /**
   * @param {number} rate
   * @param {(bytes: number) => void} onPlayed
   */
  constructor(rate, onPlayed) {
    this.context = new AudioContext({ sampleRate: rate });
    this.onPlayed = onPlayed;
  }

  /** @param {ArrayBuffer} pcm */
  play(pcm) {
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768);
    const { sampleRate, currentTime, destination } = this.context;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(destination);
    source.onended = () => this.#queued.delete(source) && this.onPlayed(pcm.byteLength);
    // Frames that start between two samples would click where they meet.
    if (this.#end < currentTime + 0.01) this.#end = Math.ceil((currentTime + CUSHION) * sampleRate) / sampleRate;
    source.start(this.#end);
    this.#end += buffer.duration;
    this.#queued.set(source, Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length));
  }

  /** How loud the frame being played is, or undefined in silence. */
  get rms() {
    return this.#queued.values().next().value;
  }

  /** Stops at once, and reports none of what was dropped. */
  flush() {
    for (const source of this.#queued.keys()) source.stop();
    this.#queued.clear();
    this.#end = 0;
  }
}
