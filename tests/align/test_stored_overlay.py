"""The overlay that the first release wrote for two conversations.

Its tier `words` has whoever spoke first, and speech that overlaps it is in `Ann - words`, `Bo - words` or, where no
speaker is named, `other - words`.
"""

from pathlib import Path

import pytest

import tierwork

STORED = Path(__file__).parents[1] / "stored/overlay-1"
SAID = {
    "talk": {"Ann": "Miʃ usam imuʃa Imuʃa amis sa", "Bo": "Sa ʃima sum Sa masi sum"},
    "captions": {"Ann": "Miʃ usam imuʃa Sa ʃima sum", "Bo": "Sa masi sum", None: "Imuʃa amis sa Ʃa sa masi"},
}


@pytest.mark.parametrize("recording", SAID)
def test_every_word_and_phone_is_found_under_its_speaker(recording):
    corpus = tierwork.open(STORED / "corpus", overlay=STORED / "aligned")
    for role, split in (("words", str.split), ("phones", lambda text: list(text.lower().replace(" ", "")))):
        found = {}
        for id, speaker, label in corpus.find(f"{role} =~ .").table.select("recording", "speaker", "label").rows():
            if id == recording:
                found.setdefault(speaker, []).append(label)
        said = {speaker: sorted(split(text)) for speaker, text in SAID[recording].items()}
        assert {speaker: sorted(labels) for speaker, labels in found.items()} == said
