"""Pitch marks: the glottal closures, from a laryngograph or from the speech itself. All is at `RATE`."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tierwork.audio.analysis.pitch import pitch_track
from tierwork.audio.compiled import kernel
from tierwork.audio.handle import Samples

RATE = 16000
STEP = RATE // 100
"""The samples from one frame of a pitch track to the next."""

_ORDER = 16
_LAGS = np.arange(-RATE // 2000, RATE // 250)
"""How far the microphone may be behind the laryngograph: sound takes 4 ms from the larynx to a metre away."""
_AGREEMENT = 0.75
"""The share of the voiced speech in which a laryngograph must have the same pitch."""
_STEADINESS = 6.0


class Pulses(NamedTuple):
    """The glottal closures of some speech, and its pitch track."""

    runs: list[Samples]
    """For each stretch of voicing, the samples at which the glottis closes, as the microphone hears it."""
    pitch: Samples
    """In Hz, for each `STEP`; NaN where there is no voicing."""
    from_larynx: bool


def find_pulses(speech: Samples, larynx: "Samples | None" = None) -> Pulses:
    """Find the glottal closures, in the laryngograph's signal if there is one, and otherwise in the speech.

    A laryngograph may have either polarity. It is passed over if the speech does not echo its pulses.
    """
    excitation, heard = _residual(speech), pitch_track(speech, RATE)
    if larynx is not None:
        # The electrodes also pick up the slow movements of the larynx.
        steady = larynx - np.convolve(np.pad(larynx, 200, "edge"), np.hanning(401) / 200, "valid")
        pitch = pitch_track(steady, RATE)
        agreeing = np.count_nonzero(abs(pitch / heard - 1) < 0.1)
        runs = _runs(np.gradient(steady), pitch) if agreeing > _AGREEMENT * np.isfinite(heard).sum() else []
        if runs and (lag := _lag(np.concatenate(runs), excitation)) is not None:
            return Pulses([run + lag for run in runs], pitch, True)
    return Pulses(_runs(np.convolve(excitation, np.hanning(7), "same"), heard), heard, False)


def _residual(speech: Samples) -> Samples:
    """What linear prediction leaves of the speech: a spike at each closure."""
    size, frames = 5 * STEP // 2, -(-len(speech) // STEP)
    padded = np.pad(speech.astype(float), ((size - STEP) // 2, size))
    windows = sliding_window_view(np.append(0, padded[1:] - 0.97 * padded[:-1]), size)[::STEP][:frames]
    windows = windows * np.hanning(size)
    products = np.stack([np.einsum("ij,ij->i", windows[:, n:], windows[:, : size - n]) for n in range(_ORDER + 1)], 1)
    products[:, 0] = products[:, 0] * (1 + 1e-5) + 1e-12
    apart = abs(np.arange(_ORDER)[:, None] - np.arange(_ORDER))
    weights = np.linalg.solve(products[:, apart], products[:, 1:, None])[:, ::-1, 0]
    past = sliding_window_view(np.pad(speech.astype(float), (_ORDER, STEP)), _ORDER)[: frames * STEP]
    rest = speech - np.einsum("fsk,fk->fs", past.reshape(frames, STEP, _ORDER), weights).ravel()[: len(speech)]
    return np.asarray(rest - np.convolve(np.pad(rest, 24, "edge"), np.hanning(49) / 24, "valid"))


def _runs(spikes: Samples, pitch: Samples) -> list[Samples]:
    """In each stretch of voicing, the train of peaks that is strongest while it keeps to the pitch."""
    voiced = np.isfinite(pitch)
    level = np.sqrt(np.convolve(np.pad(spikes**2, STEP, "edge"), np.hanning(2 * STEP + 1) / STEP, "valid"))
    spikes = spikes / (level + 1e-12)
    if (spikes[np.repeat(voiced, STEP)[: len(spikes)]] ** 3).sum() < 0:
        spikes = -spikes
    peaks = 1 + np.flatnonzero((spikes[1:-1] > spikes[:-2]) & (spikes[1:-1] >= spikes[2:]))
    runs = []
    for first, last in np.flatnonzero(np.diff(voiced, prepend=False, append=False)).reshape(-1, 2):
        inside = peaks[slice(*np.searchsorted(peaks, (np.array([first, last]) - 0.5) * STEP))]
        periods = RATE / np.interp(inside / STEP, np.arange(first, last), pitch[first:last])
        if len(inside) and len(run := inside[_best_pulse_train(inside, spikes[inside].astype(float) / 3, periods)]) > 2:
            runs.append(run)
    return runs


@kernel
def _best_pulse_train(peaks: Samples, heights: Samples, periods: Samples) -> Samples:
    """Which peaks form the train that is highest while its spacing stays near `periods`."""
    scores, previous = np.full(len(peaks), -np.inf), np.full(len(peaks), -1)
    best = len(peaks) - 1
    for n in range(len(peaks)):
        if peaks[n] - peaks[0] < periods[n]:
            scores[n] = 0.0
        for m in range(n - 1, -1, -1):
            ratio = (peaks[n] - peaks[m]) / periods[n]
            if ratio > 1.6 and previous[n] >= 0:
                break
            score = scores[m] - _STEADINESS * abs(ratio - 1)
            if ratio > 0.6 and score > scores[n]:
                scores[n], previous[n] = score, m
        scores[n] += heights[n]
    for n in range(len(peaks)):
        if peaks[-1] - peaks[n] < periods[n] and scores[n] > scores[best]:
            best = n
    chosen = np.zeros(len(peaks), np.bool_)
    while best >= 0:
        chosen[best], best = True, previous[best]
    return chosen


def _lag(closures: Samples, excitation: Samples) -> int | None:
    """The delay at which the speech is excited most after the closures, if one stands out."""
    around = excitation[np.clip(closures[:, None] + _LAGS, 0, len(excitation) - 1)] ** 2
    profile = (around / (around.mean(axis=1, keepdims=True) + 1e-20)).mean(axis=0)
    return int(_LAGS[profile.argmax()]) if len(closures) >= 10 and profile.max() > 1.8 else None
