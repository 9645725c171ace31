import numpy as np
import pytest
import soundfile
from kit import codes, grid, put

import tierwork

pytest.importorskip("parselmouth")

TONES = {"ann": 500, "bob": 1500}
"""Each side of the call is a tone, so the spectrum's centre of gravity tells which was measured."""
TIERS = {"ann - words": [(0.1, 0.5, "ja")], "bob - words": [(0.3, 0.7, "nein")]}
STM = "call A ann 0.1 0.5 ja\ncall B bob 0.3 0.7 nein\n"
UTF = """\
<utf dtd_version="utf-1.0" audio_filename="call" language="german" scribe="x" version="1" version_date="1">
<conversation_trans recording_date="1">
<turn speaker="ann" spkrtype="female" channel="1" startTime="0.1" endTime="0.5">
ja
</turn>
<turn speaker="bob" spkrtype="male" channel="2" startTime="0.3" endTime="0.7">
nein
</turn>
</conversation_trans>
</utf>
"""


@pytest.fixture
def call(tmp_path):
    sides = 0.3 * np.sin(2 * np.pi * np.outer(np.arange(8000) / 8000, [*TONES.values()]))
    soundfile.write(put(tmp_path / "calls/call.wav", b""), sides, 8000)
    return tmp_path / "calls"


def heard(call, query="words =~ .", **options):
    result = tierwork.open(call).measure(query, "cog", **options)
    return [round(hertz, -2) for hertz in result.table["cog"]], codes(result)


def test_a_turn_is_measured_on_its_channel(call):
    put(call / "call.utf", UTF)
    assert heard(call, "turn =~ .") == ([500, 1500], [])
    assert heard(call, "utterances =~ .", channel=1) == ([1500, 1500], [])
    track = tierwork.open(call).measure("turn =~ .", "cog", track=True, step=0.2).table
    assert track.select("speaker", "channel").rows() == [("ann", 0), ("ann", 0), ("bob", 1), ("bob", 1)]


def test_a_textgrid_takes_its_speakers_sides_from_another_file(call):
    grid(call / "call.TextGrid", TIERS)
    put(call / "all.stm", STM)
    assert heard(call) == ([500, 1500], [])


def test_without_speakers_time_decides_unless_both_talk(call):
    grid(call / "call.TextGrid", {"phones": [(0.1, 0.2, "a"), (0.35, 0.45, "b"), (0.6, 0.7, "c")]})
    put(call / "all.ctm", "call A 0.1 0.4 ja\ncall B 0.3 0.4 nein\n")
    assert heard(call, "phones == a | c") == ([500, 1500], [])
    assert heard(call, "phones == b") == ([1000], ["MEAS004"])
    assert heard(call) == ([500, 1500], [])


def test_an_assumed_channel_is_named_and_can_be_given_for_each_speaker(call, run):
    grid(call / "call.TextGrid", TIERS)
    asked = ("measure", "words =~ .", call, "--what", "cog", "--json")
    assert "MEAS004 the channel of ann, bob cannot be told in call" in run(*asked).err
    output = run(*asked, "--channel", "0", "--channel", "Bob=1")
    assert ([(row["channel"], round(row["cog"], -2)) for row in output.json], output.err) == ([(0, 500), (1, 1500)], "")
    assert "no speaker 'bill'" in run(*asked, "--channel", "bill=1", status=2).err


def test_both_sides_mixed_into_one_channel_are_measured_there(call):
    soundfile.write(call / "call.wav", soundfile.read(call / "call.wav")[0][:, 0], 8000)
    put(call / "call.utf", UTF)
    assert heard(call, "turn =~ .") == ([500, 500], [])


def test_a_hit_is_pictured_on_its_side(call):
    pytest.importorskip("matplotlib")
    put(call / "call.utf", UTF)
    waveform = tierwork.open(call).find("turn == bob").picture(padding=0).figure().axes[0].lines[0].get_ydata()
    assert abs(np.fft.rfft(waveform)).argmax() / 0.4 == TONES["bob"]


def test_a_clip_is_cut_from_its_side_or_says_that_it_assumed_one(call, tmp_path):
    def clipped(folder, **options):
        report = tierwork.open(call).find("words =~ .").clips(tmp_path / folder, **options)
        clips = [soundfile.read(path)[0] for path in sorted((tmp_path / folder).glob("*.wav"))]
        return [round(np.abs(np.fft.rfft(clip)).argmax() * 8000 / len(clip)) for clip in clips], codes(report)

    grid(call / "call.TextGrid", TIERS)
    assert clipped("assumed") == ([500, 500], ["EXP009"])
    assert clipped("chosen", channel=1) == ([1500, 1500], [])
    put(call / "all.stm", STM)
    assert clipped("known") == ([500, 1500], [])
