// Runs on the audio thread: turns the microphone into frames of PCM16 at the rate that is asked for.
// biome-ignore-all lint/correctness/noUndeclaredVariables: that thread has globals of its own, which the type checker knows

const FRAMES_PER_SECOND = 25;

class Microphone extends AudioWorkletProcessor {
  /** @param {{processorOptions: {rate: number}}} options */
  constructor({ processorOptions: { rate } }) {
    super();
    // A sample is the mean of the span of input that it covers. With equal rates that changes nothing.
    this.span = sampleRate / rate;
    this.covered = 0;
    this.sum = 0;
    this.size = rate / FRAMES_PER_SECOND;
    this.frame = new Int16Array(this.size);
    this.filled = 0;
    this.energy = 0;
  }

  /** @param {Float32Array[][]} inputs */
  process([[samples]]) {
    for (const sample of samples ?? []) {
      for (let left = 1; left > 1e-9; ) {
        const part = Math.min(left, this.span - this.covered);
        this.sum += sample * part;
        this.covered += part;
        left -= part;
        if (this.covered > this.span - 1e-9) this.emit(this.sum / this.span);
      }
    }
    return true;
  }

  /** @param {number} sample */
  emit(sample) {
    this.sum = this.covered = 0;
    this.energy += sample * sample;
    this.frame[this.filled++] = Math.round(Math.max(-1, Math.min(1, sample)) * 32767);
    if (this.filled < this.size) return;
    this.port.postMessage({ pcm: this.frame.buffer, rms: Math.sqrt(this.energy / this.size) }, [this.frame.buffer]);
    this.frame = new Int16Array(this.size);
    this.filled = this.energy = 0;
  }
}

registerProcessor('microphone', Microphone);
