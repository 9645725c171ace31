"""Crosstalk is taken out of a speaker's channel, and their own voice is not."""

import io

import numpy as np
import pytest

from tierwork.align.crosstalk import without_crosstalk
from tierwork.audio.channel import ResampledChannel

RATE = 16000
ALONE = {0: [(0, 2)], 1: [(3, 5)]}


def voices():
    """Two, which overlap in the third of five seconds."""
    both = np.random.default_rng(0).normal(0, 0.1, (2, 5 * RATE))
    both[0, 3 * RATE :] = both[1, : 2 * RATE] = 0
    return both


def cleaned(*signals):
    stores = [io.BytesIO() for _ in signals]
    for store, signal in zip(stores, signals, strict=True):
        store.write(signal.astype("float32").tobytes())
    channels = {number: ResampledChannel(store, []) for number, store in enumerate(stores)}
    return [channel.cut(0, 5 * RATE) for channel in without_crosstalk(channels, ALONE).values()]


@pytest.mark.parametrize(("delay", "gain"), [(0, 1), (50, 1), (50, 10)])
def test_crosstalk_falls_by_a_factor_of_ten_whatever_its_delay_and_the_microphones_gains(delay, gain):
    one, other = voices()
    first, second = cleaned(one + 0.2 * np.roll(other, delay), gain * (other + 0.2 * np.roll(one, delay)))
    assert first[3 * RATE + 100 : -1000].std() < 0.002
    assert second[1000 : 2 * RATE].std() < 0.002 * gain
    assert np.corrcoef(first[2 * RATE : 3 * RATE], one[2 * RATE : 3 * RATE])[0, 1] > 0.998


def test_channels_without_crosstalk_and_copies_are_left_as_they_are():
    one, other = voices().astype("float32")
    assert np.array_equal(cleaned(one, other), [one, other])
    assert np.array_equal(cleaned(one + other, one + other), [one + other] * 2)
