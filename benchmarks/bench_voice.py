"""A voice from half an hour of CMU ARCTIC: building it, its speed, its joins and its intelligibility, beside Festival.

The sentences are model-written, and are those that the costs were tuned on. Times are CPU times. Festival needs the
Debian packages festival, festvox-kallpc16k and festvox-us-slt-hts, and Whisper needs torch and transformers.
"""

import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
import soxr
from bench_shorten import cpu
from measure import command, samples

import tierwork

RATE = 16000
SENTENCES = Path(__file__).with_name("voice_sentences.txt").read_text().splitlines()
FESTIVAL = {"Festival, kal diphone": "kal_diphone", "Festival, slt HTS": "cmu_us_slt_arctic_hts"}


def lay_out(arctic: Path, corpus: Path) -> None:
    """The audio and its text, without the phone labels."""
    corpus.mkdir(parents=True)
    for name, text in re.findall(r'\( (\w+) "(.*)" \)', (arctic / "txt.done.data").read_text()):
        (corpus / f"{name}.lab").write_text(text)
        shutil.copyfile(arctic / f"flac/{name}.flac", corpus / f"{name}.flac")


class Heard:
    """A signal as Praat measures it, so that nothing of the voice's own analysis judges the voice."""

    def __init__(self, signal: np.ndarray) -> None:
        sound = parselmouth.Sound(signal.astype(float), RATE)
        self.signal, self.pitch = signal, sound.to_pitch_cc(0.005, 100, pitch_ceiling=400)
        mfcc = sound.to_mfcc(12, 0.01, 0.0025)  # Praat's Gaussian window is twice as long: 20 ms.
        self.times, self.cepstra = mfcc.xs(), mfcc.to_array()[1:].T

    def jumps(self, time: float, reach: float) -> list[float]:
        """In semitones, decibels and cepstral distance, from `reach` seconds before a time to as many after it."""
        sides = (time - reach, time + reach)
        pitch = [12 * np.log2(self.pitch.get_value_at_time(side)) for side in sides]
        windows = [self.signal[max(0, round(side * RATE) - 160) :][:320] for side in sides]
        level = [10 * np.log10(np.mean((window * np.hanning(len(window))) ** 2) + 1e-12) for window in windows]
        shape = [self.cepstra[abs(self.times - side).argmin()] for side in sides]
        return [abs(pitch[1] - pitch[0]), abs(level[1] - level[0]), float(np.linalg.norm(shape[1] - shape[0]))]


def joins(spoken: "list[tierwork.Speech]", corpus: Path) -> None:
    """Each join is held against the two places in the recordings that it was cut at."""
    source = cache(lambda id: Heard(soundfile.read(corpus / f"{id}.flac")[0]))
    heard = [Heard(speech.samples) for speech in spoken]
    for reach in (0.01, 0.025):
        made, natural = [], []
        for speech, its in zip(spoken, heard, strict=True):
            for left, right in pairwise(speech.annotation.tiers[2]):
                if left.end == right.start:
                    made.append(its.jumps(left.end, reach))
                    for side, edge in ((left.attrs, "source_end"), (right.attrs, "source_start")):
                        natural.append(source(side["recording"]).jumps(float(side[edge]), reach))
        print(f"  Median jump over {2000 * reach:.0f} ms at {len(made):,} joins, and in natural speech")
        medians = zip(np.nanmedian(made, axis=0), np.nanmedian(natural, axis=0), strict=True)
        for name, (ours, theirs) in zip(("pitch, semitones", "energy, dB", "spectrum"), medians, strict=True):
            print(f"    {name:<26}{ours:9.2f} {theirs:9.2f} {ours / theirs:8.2f} x")


def festival(voice: str, scratch: Path) -> tuple[list[np.ndarray], float]:
    """The sentences, and the seconds that they took once the voice was loaded."""

    def run(sentences: list[str]) -> None:
        lines = (f'(utt.save.wave (spoken "{text}.") "{scratch}/{n}.wav" \'riff)' for n, text in enumerate(sentences))
        script = f"(voice_{voice})\n(define (spoken text) (utt.synth (eval (list 'Utterance 'Text text))))\n"
        (scratch / "say.scm").write_text(script + "\n".join(lines))
        subprocess.run(["festival", "-b", scratch / "say.scm"], check=True, capture_output=True)

    loading = cpu(lambda: run(["a"]), 1)
    seconds = cpu(lambda: run(SENTENCES), 1) - loading
    return [soxr.resample(*soundfile.read(scratch / f"{n}.wav"), RATE) for n in range(len(SENTENCES))], seconds


def recognisers() -> Iterator[tuple[str, Callable[[np.ndarray], str]]]:
    from pocketsphinx import Decoder

    decoder = Decoder(samprate=RATE, loglevel="FATAL")

    def sphinx(signal: np.ndarray) -> str:
        decoder.start_utt()
        decoder.process_raw(np.pad(signal * 32767, RATE // 4).astype("<i2").tobytes(), full_utt=True)
        decoder.end_utt()
        return decoder.hyp().hypstr if decoder.hyp() else ""

    yield "PocketSphinx", sphinx
    if find_spec("transformers"):
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        name = "openai/whisper-tiny"
        processor, model = WhisperProcessor.from_pretrained(name), WhisperForConditionalGeneration.from_pretrained(name)

        def whisper(signal: np.ndarray) -> str:
            features = processor(signal, sampling_rate=RATE, return_tensors="pt").input_features
            return processor.batch_decode(model.generate(features, language="en"), skip_special_tokens=True)[0]

        yield name, whisper


def errors(said: str, heard: str) -> int:
    row = list(range(len(said.split()) + 1))
    for word in re.findall(r"[\w']+", heard.lower()):
        above, row = row, [row[0] + 1]
        for n, wanted in enumerate(said.split()):
            row.append(min(above[n] + (word != wanted), above[n + 1] + 1, row[n] + 1))
    return row[-1]


def main(scratch: Path) -> None:
    if not (folder := samples()):
        print("The voice is built from speech/arctic_slt in $TIERWORK_SAMPLES, which is not set")
        return
    lay_out(folder / "speech/arctic_slt", corpus := scratch / "arctic")
    building = cpu(lambda: command("voice", "build", corpus, "--language", "en-us", "-o", scratch / "slt", "-j", 1), 1)
    print(f"Building a voice from {len(tierwork.open(corpus))} recordings and their text: {building:.1f} s")

    signals = {}
    tierwork.Voice(scratch / "slt").speak("This loads the kernels.")
    for name, diphone in (("tierwork", False), ("tierwork --diphone", True)):
        voice, start = tierwork.Voice(scratch / "slt"), time.process_time()
        spoken = [voice.speak(sentence, diphone=diphone) for sentence in SENTENCES]
        signals[name] = [speech.samples for speech in spoken], time.process_time() - start
        print(name)
        joins(spoken, corpus)
    if shutil.which("festival"):
        signals |= {name: festival(voice, scratch) for name, voice in FESTIVAL.items()}

    print(f"Saying {len(SENTENCES)} sentences with a loaded voice")
    for name, (said, seconds) in signals.items():
        print(f"  {name:<28}{seconds:9.2f} s  {sum(map(len, said)) / RATE / seconds:8.0f} x real time", flush=True)
    words = sum(len(sentence.split()) for sentence in SENTENCES)
    for recogniser, hear in recognisers():
        print(f"Words that {recogniser} gets wrong, of {words}")
        for name, (said, _) in signals.items():
            print(f"  {name:<28}{sum(map(errors, SENTENCES, map(hear, said))) / words:9.1%}", flush=True)
