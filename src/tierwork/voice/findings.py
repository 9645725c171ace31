"""What building a voice and speaking with it can find."""

from tierwork.base.findings import Rule

LITTLE_SPEECH = Rule(
    "VOICE001",
    "little-speech",
    "warning",
    "The voice has under ten minutes of speech, so new sentences have many joins and uneven pitch. "
    "Speak with --diphone, which evens them out, or record more.",
)
NOT_USED = Rule(
    "VOICE002",
    "recording-not-used",
    "warning",
    "The recording adds nothing to the voice: it has neither timed phones nor words, or its labels lie outside its "
    "sound. The voice is built without it.",
)
NO_PULSES = Rule(
    "VOICE003",
    "laryngograph-not-used",
    "note",
    "The laryngograph channel is missing, or has no pulses that match the microphone's. "
    "The pitch marks of these recordings come from the audio.",
)
UNLIKE_PITCH = Rule(
    "VOICE004",
    "unlike-pitch",
    "warning",
    "Much of the speech is far above or below the voice's usual pitch, so it is probably that of several people. "
    "Give each a folder, or name them with --pattern, and choose one with --speaker.",
)
UNSPOKEN_WORD = Rule(
    "VOICE005",
    "word-not-spoken",
    "error",
    "The word is in another script, has no pronunciation, or needs a sound that the voice has nothing like. "
    "It is left out. Respell it, or give its phones in [[double brackets]].",
)
UNSPOKEN_SIGN = Rule(
    "VOICE006",
    "sign-not-spoken",
    "warning",
    "The voice has no word for an emoji or another sign, and leaves it out. Write it out in words.",
)
OTHER_PHONE = Rule(
    "VOICE007",
    "phone-replaced",
    "warning",
    "The voice has no recording of a phone, and says the most similar ones that it has. Record words that hold it.",
)
