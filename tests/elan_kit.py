"""Generated ELAN files with every constraint, and a reading of them that shares no code with tierwork's."""

import random
import wave
from collections import defaultdict
from itertools import count, pairwise
from xml.etree import ElementTree

import tierwork

# Each tier's type and parent.
TIERS = {
    "utterance": ("top", None),
    "translation": ("Symbolic_Association", "utterance"),
    "word": ("Time_Subdivision", "utterance"),
    "foot": ("Time_Subdivision", "utterance"),
    "gesture": ("Included_In", "utterance"),
    "phase": ("Time_Subdivision", "gesture"),
    "phone": ("Time_Subdivision", "word"),
    "pos": ("tag", "word"),
    "morph": ("Symbolic_Subdivision", "word"),
    "gloss": ("Symbolic_Association", "morph"),
    "unused": ("Included_In", "utterance"),
}
CONSTRAINTS = ("Time_Subdivision", "Included_In", "Symbolic_Subdivision", "Symbolic_Association")
TAGS = {"N": "noun", "V": "verb"}
SECONDS = 20


def aligned(id, first, last, label, more=""):
    return _annotation("ALIGNABLE", id, f'{more}TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"', label)


def referring(id, parent, label, more=""):
    return _annotation("REF", id, f'ANNOTATION_REF="{parent}"{more}', label)


def _annotation(kind, id, attrs, label):
    return (
        f'\n\t\t<ANNOTATION>\n\t\t\t<{kind}_ANNOTATION ANNOTATION_ID="{id}" {attrs}>'
        f"\n\t\t\t\t<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>\n\t\t\t</{kind}_ANNOTATION>\n\t\t</ANNOTATION>"
    )


def document(slots, tiers, last_id=99, links=""):
    """`slots` has the time of each slot or None, and `tiers` the annotations of some of `TIERS`."""
    values = {name: "" if time is None else f' TIME_VALUE="{time}"' for name, time in slots.items()}
    order = "".join(f'\n\t\t<TIME_SLOT TIME_SLOT_ID="{name}"{value}/>' for name, value in values.items())
    body = ""
    for name, notes in tiers.items():
        kind, parent = TIERS[name]
        head = f'<TIER TIER_ID=\'{name}\' PARTICIPANT="" LINGUISTIC_TYPE_REF="{kind}"'
        head += f' PARENT_REF="{parent}"' if parent else ""
        body += f"\n\t{head}>{''.join(notes)}\n\t</TIER>" if notes else f"\n\t{head}/>"
    types = "".join(
        f'\n\t<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{name}" CONSTRAINTS="{name}" '
        f'TIME_ALIGNABLE="{str("Symbolic" not in name).lower()}"/>'
        for name in CONSTRAINTS
    )
    constraints = "".join(f'\n\t<CONSTRAINT STEREOTYPE="{name}" DESCRIPTION=""/>' for name in CONSTRAINTS)
    entries = "".join(
        f'<CV_ENTRY_ML CVE_ID="{id}"><CVE_VALUE LANG_REF="en">{tag}</CVE_VALUE></CV_ENTRY_ML>'
        for tag, id in TAGS.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!-- checked twice -->
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2024-05-01T10:00:00Z" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
\t<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
\t\t<PROPERTY NAME="lastUsedAnnotationId">{last_id}</PROPERTY>
\t</HEADER>
\t<TIME_ORDER>{order}
\t</TIME_ORDER>
\t<!-- <TIER TIER_ID="old"><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1"> -->{body}
\t<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="top" TIME_ALIGNABLE="true"/>
\t<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="tag" CONSTRAINTS="Symbolic_Association" CONTROLLED_VOCABULARY_REF="tags"
\t\tTIME_ALIGNABLE="false"/>{types}
\t<LANGUAGE LANG_ID="en" LANG_DEF="en" LANG_LABEL="English"/>{constraints}
\t<CONTROLLED_VOCABULARY CV_ID="tags"><DESCRIPTION LANG_REF="en"/>{entries}</CONTROLLED_VOCABULARY>{links}
</ANNOTATION_DOCUMENT>
"""


def generated(seed):
    rng, ids = random.Random(seed), count(1)
    times, places, tiers = {}, {}, {name: [] for name in TIERS}

    def slot(time, known=True):
        name = f"ts{len(times) + 1}"
        times[name], places[name] = time if known else None, time
        return name

    def add(tier, first=None, last=None, parent=None, more="", label=None):
        id = f"a{next(ids)}"
        label = label or f"{tier}-{id}"
        tiers[tier].append(referring(id, parent, label, more) if parent else aligned(id, first, last, label))
        return id

    def divided(tier, first, last, known=1.0):
        inside = range(places[first] + 50, places[last] - 49, 50)
        cuts = sorted(rng.sample(inside, min(len(inside), rng.randrange(4))))
        chain = [first, *(slot(time, rng.random() < known) for time in cuts), last] if rng.random() < 0.8 else []
        return [(add(tier, a, b), a, b) for a, b in pairwise(chain)]

    for start in range(1000, 9000, 2000):
        first, last = slot(start), slot(start + rng.choice([1500, 2000, 2000]))
        utterance = add("utterance", first, last)
        if rng.random() < 0.8:
            add("translation", parent=utterance)
        if rng.random() < 0.6:
            ends = slot(start + rng.choice([0, 300])), slot(start + 1200)
            add("gesture", *ends)
            divided("phase", *ends)
        divided("foot", first, last)
        for word, a, b in divided("word", first, last, known=0.75):
            tag, previous = rng.choice([*TAGS]), ""
            add("pos", parent=word, more=f' CVE_REF="{TAGS[tag]}"', label=tag)
            divided("phone", a, b, known=0.75 if None not in (times[a], times[b]) else 0)
            for _ in range(rng.randrange(3)):
                morph = add("morph", parent=word, more=previous)
                add("gloss", parent=morph)
                previous = f' PREVIOUS_ANNOTATION="{morph}"'
    slot(15000)  # No annotation uses it.
    last_id = next(ids) - 1
    pairs = [rng.sample(range(1, last_id + 1), 2) for _ in range(6)]
    links = [f'<CROSS_REF_LINK REF_LINK_ID="l{n}" REF1="a{a}" REF2="a{b}"/>' for n, (a, b) in enumerate(pairs)]
    links.append('<GROUP_REF_LINK REF_LINK_ID="group" REFS="l0 l1 a2"/>')
    slots = {name: times[name] for name in sorted(times, key=places.get)}
    return document(slots, tiers, last_id, f'\n\t<REF_LINK_SET LINK_SET_ID="set">{"".join(links)}</REF_LINK_SET>')


def draft_of(folder, data, seconds=SECONDS):
    """A draft that saves in place, and its file."""
    folder.mkdir(exist_ok=True)
    path = folder / "take.eaf"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    with wave.open(str(folder / "take.wav"), "wb") as audio:
        audio.setparams((1, 2, 8000, 0, "NONE", ""))
        audio.writeframes(bytes(16000 * seconds))
    return tierwork.open(folder).edit("take", in_place=True), path


def judged(data):
    """By id, each annotation's tier, label, parent and times in ms. It asserts ELAN's rules on the way."""
    root = ElementTree.XML(data)
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times = {name: value and int(value) for name, value in slots.items()}
    rank = {name: n for n, name in enumerate(slots)}
    known = [time for time in times.values() if time is not None]
    assert known == sorted(known)
    types = {kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS") for kind in root.iter("LINGUISTIC_TYPE")}
    notes = {tier.get("TIER_ID"): tier.findall("ANNOTATION/*") for tier in root.iter("TIER")}

    def ends(note):
        return note.get("TIME_SLOT_REF1"), note.get("TIME_SLOT_REF2")

    def span(note):
        return tuple(times[slot] if slot else None for slot in ends(note))

    def children(parent, below, constraint):
        if constraint == "Included_In":
            return [note for note in below if span(parent)[0] <= span(note)[0] < span(note)[1] <= span(parent)[1]]
        chain = []
        if constraint == "Time_Subdivision":
            following = {ends(note)[0]: note for note in below}
            slot, last = ends(parent)
            while slot != last and slot in following:
                chain.append(following[slot])
                slot = ends(chain[-1])[1]
            assert not chain or slot == last
            return chain
        own = [note for note in below if note.get("ANNOTATION_REF") == parent.get("ANNOTATION_ID")]
        following = {note.get("PREVIOUS_ANNOTATION"): note for note in own}
        while (note := following.pop(chain[-1].get("ANNOTATION_ID") if chain else None, None)) is not None:
            chain.append(note)
        return chain[:1] if constraint == "Symbolic_Association" else chain

    found = {}
    for tier in root.iter("TIER"):
        name, parents = tier.get("TIER_ID"), defaultdict(list)
        for parent in notes.get(tier.get("PARENT_REF"), ()):
            for child in children(parent, notes[name], types[tier.get("LINGUISTIC_TYPE_REF")]):
                parents[child].append(parent.get("ANNOTATION_ID"))
        for note in notes[name]:
            id, label = note.get("ANNOTATION_ID"), note.findtext("ANNOTATION_VALUE")
            assert id not in found
            assert len(parents[note]) == bool(tier.get("PARENT_REF")), id
            assert ends(note)[0] is None or rank[ends(note)[0]] < rank[ends(note)[1]], id
            assert name != "pos" or note.get("CVE_REF") == TAGS.get(label)
            found[id] = name, label, (parents[note] or [None])[0], *span(note)
    links = root.findall("REF_LINK_SET/*")
    targets = {name for link in links for key in ("REF1", "REF2", "REFS") for name in link.get(key, "").split()}
    assert targets <= {*found, *(link.get("REF_LINK_ID") for link in links)}
    assert int(root.findtext("HEADER/PROPERTY")) >= max((int(id[1:]) for id in found), default=0)
    return found


def shown(annotation):
    """What `judged` must find in the file of a draft's annotation."""
    parents = {
        annotation.tiers[link.child].ids[child]: annotation.tiers[link.parent].ids[parent]
        for link in annotation.relations
        for parent, child in link.pairs
    }
    return {item.id: (tier.name, item.label, parents.get(item.id)) for tier in annotation.tiers for item in tier}


def random_step(draft, rng):
    """Take one step, which may be refused with `UsageError`, and return its kind."""
    tiers = draft.annotation.tiers
    kind = rng.choice(["relabel", "move", "move", "split", "split", "insert", "delete", "join", "join"])
    timed = kind in ("move", "split", "insert")
    position = rng.choice([n for n, tier in enumerate(tiers) if tier.kind == "interval" or not timed])
    tier = tiers[position]
    item, side = rng.randrange(len(tier) or 1), rng.choice(["start", "end"])
    near = rng.choice([time for each in tiers for time in each.starts if time] or [1])
    time = rng.choice([near, near + rng.random()])
    if kind == "relabel":
        draft.relabel(position, item, rng.choice(["N", "V", "", "a <b> & 'c'", "two\nlines", "žluť"]))
    elif kind == "move":
        alone = rng.random() < 0.5
        low, high = draft.limits(position, item, side, alone=alone)
        draft.move(position, item, side, rng.choice([low, high, rng.uniform(low, high)]), snap=None, alone=alone)
    elif kind in ("split", "insert"):
        draft.insert(position, time, "new", end=time + 0.1 if kind == "insert" else None, snap=None)
    else:
        draft.delete(position, item, side if kind == "join" else None)
    return kind
