"""What can be wrong with a UTF file."""

from tierwork.base.findings import Rule

CUT_SHORT = Rule(
    "UTF001",
    "cut-short",
    "error",
    "The file ends before its episode or conversation does, so the rest of the transcript is missing. "
    "It is read as far as it goes. Copy it again from the original medium.",
)
MISSING_END_TAG = Rule(
    "UTF002",
    "missing-end-tag",
    "warning",
    "An element has no end tag. It is ended where the next one starts or its parent ends, and nothing is lost. "
    "Add the tag, and look whether text went missing with it.",
)
BAD_TIME = Rule(
    "UTF003",
    "bad-time",
    "error",
    "A time is missing or is no number of seconds. The item is kept without that time; a time mark is left out, "
    "so that the text on both sides of it is one chunk. Correct the attribute.",
)
BAD_ATTRIBUTE = Rule(
    "UTF004",
    "bad-attribute",
    "warning",
    "A tag lacks an attribute that UTF requires, repeats one, or has a value that UTF does not allow. "
    "What the tag does state is kept. Correct the tag.",
)
BROKEN_TAG = Rule(
    "UTF005",
    "broken-tag",
    "error",
    "A tag or a comment is not closed, or a tag holds something that is no attribute. A tag is read as far as "
    "possible, and one that is not closed is taken to end with its line. Look for a missing quote or bracket.",
)
STRAY_MARKUP = Rule(
    "UTF006",
    "stray-markup",
    "warning",
    "A tag is not part of UTF or stands where it cannot, or text stands outside the episode or conversation. "
    "It is passed over, except that a turn outside a section is kept. Move it or remove it.",
)
OUTSIDE_TURN = Rule(
    "UTF007",
    "text-outside-turn",
    "error",
    "Words stand outside any turn, most likely because a turn's start tag is lost. They are kept in a turn that has "
    "no speaker and no times. Restore the tag.",
)
UNPAIRED_SPAN = Rule(
    "UTF008",
    "unpaired-span",
    "warning",
    "One half of a pair is missing: double parentheses, or tags such as b_unclear and e_unclear. A span that is not "
    "closed ends with its turn, and an end without a start marks nothing. Add the other half.",
)
SECOND_TRANSCRIPT = Rule(
    "UTF009",
    "second-transcript",
    "error",
    "The file holds a second episode or conversation, whose times belong to another recording. "
    "Only the first is read. Split the file.",
)
