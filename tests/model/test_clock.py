from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from tierwork.model.clock import all_to_seconds, to_seconds, to_ticks, tolerance

RATES = st.sampled_from([8000, 16000, 22050, 44100, 48000, 192000, Fraction(1000, 3), 10_000_000])


@given(st.integers(0, 2**45), RATES)
def test_ticks_come_back(ticks, rate):
    assert to_ticks(to_seconds(ticks, rate), rate) == ticks
    assert all_to_seconds([ticks], rate) == (to_seconds(ticks, rate),)


@given(st.integers(0, 10**7))
def test_one_instant_is_one_float_on_any_grid(frame):
    decimal = float(f"{frame * 3 // 1000}.{frame * 3 % 1000:03}")
    assert to_seconds(frame, Fraction(1000, 3)) == to_seconds(frame * 24, 8000) == decimal


def test_tolerance_is_half_a_tick_of_the_coarser_grid():
    assert tolerance(100, 16000, None) == 0.005
    assert tolerance(None) == 1e-6
