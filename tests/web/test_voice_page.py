import io
from base64 import b64decode
from pathlib import Path

import soundfile
from voice_kit import speaker

VOICE = Path(__file__).parents[1] / "stored/voice-1"


def test_a_sentence_comes_with_its_sound_and_its_sources(visit, tmp_path):
    speaker(tmp_path / "corpus", 1)
    page = visit(tmp_path / "corpus", voice=VOICE)
    assert page.get("corpus")["voice"] == "voice-1"
    said = page.post("voice/say", {"text": "Mama sami misu imi 😀"})
    samples, rate = soundfile.read(io.BytesIO(wav := b64decode(said["wav"])))
    assert (len(wav), rate) == (44 + 2 * len(samples), said["rate"])
    assert [word["label"] for word in said["words"]] == ["Mama", "sami", "misu", "imi"]
    assert {(unit["recording"] == "take0", unit["here"]) for unit in said["units"]} == {(True, True), (False, False)}
    assert [finding["code"] for finding in said["findings"]] == ["VOICE006"]
    assert "nothing to say" in page.post("voice/say", {"text": " "}, 400)["error"]
    assert "1,000 characters" in page.post("voice/say", {"text": "mama " * 300}, 400)["error"]


def test_without_a_voice_the_viewer_says_how_to_give_one(visit, disc):
    assert "--voice DIR" in visit(disc).post("voice/say", {"text": "ja"}, 400)["error"]
