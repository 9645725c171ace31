// Hands each quantum of the microphone to the page, in browsers that cannot read a track directly.

registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    process([channels]) {
      if (channels.length) this.port.postMessage(channels);
      return true;
    }
  },
);
