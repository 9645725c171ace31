import numpy as np
import pytest
from voice_kit import FORMANTS, closures, laryngograph, vowel

from tierwork.voice.building.pitch_marks import RATE, find_pulses


def spoken(pitch, name="a", noise=3e-4):
    pulses = closures(0.8, RATE, pitch)
    signal = vowel(pulses, RATE, RATE, FORMANTS[name]) + np.random.default_rng(1).normal(0, noise, RATE)
    return pulses, signal.astype("f4")


def assert_marks_are(found, pulses):
    """Every closure but those at the ends has a mark, and there are no others."""
    marks, inner = np.concatenate(found.runs), pulses[3:-3]
    marks = marks[(marks > inner[0] - 10) & (marks < inner[-1] + 10)]
    assert len(marks) == len(inner)
    assert abs(marks - inner).max() <= 0.0004 * RATE
    assert np.ptp(marks - inner) <= 2


@pytest.mark.parametrize("polarity", [1, -1])
@pytest.mark.parametrize(("pitch", "name"), [(85, "a"), (120, "i"), (190, "u"), (280, "a")])
def test_closures_are_found_in_the_audio(pitch, name, polarity):
    pulses, signal = spoken(pitch, name)
    found = find_pulses(polarity * signal)
    assert_marks_are(found, pulses)
    assert np.isnan(found.pitch[90:]).all()


@pytest.mark.parametrize("polarity", [1, -1])
@pytest.mark.parametrize(("pitch", "lead"), [(100, 11), (200, 11), (130, 40)])
def test_a_laryngograph_is_turned_and_delayed_to_fit_the_microphone(pitch, lead, polarity):
    pulses, signal = spoken(pitch)
    found = find_pulses(signal, polarity * laryngograph(pulses - lead, RATE))
    assert found.from_larynx
    assert_marks_are(found, pulses)


@pytest.mark.parametrize("fault", ["dead", "noise", "another take"])
def test_a_laryngograph_that_does_not_fit_is_passed_over(fault):
    pulses, signal = spoken(120)
    larynx = {
        "dead": np.zeros(RATE),
        "noise": np.random.default_rng(2).normal(0, 0.1, RATE),
        "another take": laryngograph(closures(0.8, RATE, 171, seed=5), RATE),
    }
    found = find_pulses(signal, larynx[fault])
    assert not found.from_larynx
    assert_marks_are(found, pulses)


def test_noise_has_no_closures():
    assert find_pulses(np.random.default_rng(3).normal(0, 0.1, RATE).astype("f4")).runs == []
