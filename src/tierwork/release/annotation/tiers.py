"""The tiers that a layout asks for, from those that play the same roles in the source."""

from dataclasses import replace

from tierwork.audio.file import AudioFile
from tierwork.base.arguments import listed
from tierwork.corpus.layout.patterns import fill
from tierwork.corpus.utterances import Utterance
from tierwork.lexicon.words import TRANSLATIONS, headwords
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import render, tokenise
from tierwork.release.annotation.broadcast import add_broadcast
from tierwork.release.annotation.builder import ALIGNED, AnnotationBuilder, whole
from tierwork.release.annotation.excerpts import SourceExcerpt
from tierwork.release.annotation.phones import add_phones
from tierwork.release.annotation.spelling import running
from tierwork.release.annotation.words import add_canonical, add_words, note_words, text_of
from tierwork.release.plan import ReleasePlan
from tierwork.release.spec import ReleaseSpec, first_choice


def draft_of(
    piece: SourceExcerpt, target: ReleaseSpec, plan: ReleasePlan, audio: AudioFile | None = None
) -> AnnotationBuilder:
    """All the tiers of a recording. With its `audio`, boundaries go to zero crossings where the layout has them so."""
    draft = AnnotationBuilder(piece, target, plan)
    if target.is_unusable(plan.stated):
        return draft
    if target.rest and target.rest.format == "utf":
        if not (draft.keeps and draft.has("turn")):
            add_broadcast(draft)
        note_words(draft)
    elif draft.keeps and target.is_open:
        note_words(draft)
        aligned = (parts for parts in (draft.roles.words, draft.roles.phones) if draft.is_aligned(parts))
        draft.automatic |= {draft.name_of(parts) or "": ALIGNED for parts in aligned}
    else:
        add_words(draft)
        note_words(draft)
        add_canonical(draft)
        add_phones(draft, audio)
        for step in (_add_tones, _add_utterances, _add_transcript, _add_translations):
            step(draft)
    _leave_out(draft)
    _fill_cells(draft)
    _add_header(draft, audio.seconds if audio else piece.seconds)
    return draft


def _add_tones(draft: AnnotationBuilder) -> None:
    name, parts = draft.target.name("tones"), draft.roles.tones
    if name and name in draft.target.stated and parts and not draft.has(name) and not draft.piece.cut:
        tier = parts[0].of(draft.piece.reader.annotation.tiers)
        draft.drop([tier.name])
        draft.put(Tier(name, tier.kind, tier.labels, tier.starts, tier.ends))
        draft.use(parts)


def _add_utterances(draft: AnnotationBuilder) -> None:
    """Where the layout has a tier for each speaker, several speakers get one each."""
    name, timed = draft.target.name("utterances"), [each for each in draft.piece.utterances if each.item]
    if not (name and timed) or draft.piece.cut or draft.is_kept("utterances"):
        return
    own = next((each for each in listed(draft.layout.roles.utterances) if "{speaker}" in each), None)
    is_parted = own and len({each.speaker for each in timed}) > 1 and all(each.speaker for each in timed)
    tiers: dict[str, list[Utterance]] = {}
    for each in timed:
        pattern = first_choice(own or "") if is_parted else name
        tiers.setdefault(pattern.replace("{speaker}", each.speaker or ""), []).append(each)
    for called, said in tiers.items():
        labels = tuple(running(each.tokens, draft.target) for each in said)
        times = tuple(each.start for each in said), tuple(each.end for each in said)
        speakers = {} if is_parted else {"speaker": tuple(each.speaker for each in said)}
        draft.put(Tier(called, "interval", labels, *times, item_attrs=speakers))
    draft.use(draft.roles.utterances, draft.roles.words)


def _add_transcript(draft: AnnotationBuilder) -> None:
    target, text = draft.target, text_of(draft)
    name = target.name("transcript")
    has_utterances = target.name("utterances") and draft.name_of(draft.roles.utterances) in draft.used
    wanted = name in target.stated or (target.is_open and not has_utterances)
    if name and wanted and not draft.has(name) and (written := running(text, target)):
        draft.put(whole(name, written))
        draft.use(draft.roles.words)
    if text is draft.piece.text and (draft.word_tier or draft.has(name)):
        draft.use(draft.roles.transcript)


def _add_translations(draft: AnnotationBuilder) -> None:
    target, facts, overlaid = draft.target, draft.layout.check, draft.overlaid
    names = (*target.source.check.text.translations, *facts.text.translations, *TRANSLATIONS)
    found = [tier for name in names for tier in draft.source.annotation.tiers if tier.name == name and any(tier.labels)]
    if not (found and facts.text.translations) or draft.piece.cut:
        return
    origin = next((tier for tier in found if tier.name in overlaid), found[0])
    text = " ".join(filter(None, origin.labels))
    text = text if draft.keeps else running(tokenise(text, target.source.markup), target)
    language = draft.plan.attrs.get("language", "")
    for name in facts.text.translations:
        is_stale = name != origin.name and (origin.name in overlaid or draft.word_tier in draft.made)
        if draft.has(name) and not is_stale:
            continue
        if name in target.table_tiers:
            draft.put(whole(name, text))
        elif draft.word_tier:
            into = facts.translated_into.get(language)
            attrs = {"direction": (f"{language}>{into}".upper(),)} if into else {}
            pairs = [(0, n) for n in range(len(draft.words))]
            draft.put(Tier(name, "symbol", (text,), item_attrs=attrs), (name, draft.word_tier, "covers", pairs))
    draft.used |= {tier.name for tier in found}
    draft.translated = frozenset(headwords(tokenise(text, draft.layout.markup), draft.layout.markup))


def _leave_out(draft: AnnotationBuilder) -> None:
    """An aligner's confidences are no annotation, and are no loss."""
    target, source = draft.target, draft.source
    confidences = [name for name in source.overlaid if name.endswith("confidence")]
    draft.drop([*confidences, *(name for name in draft.names if not (target.home(name) or name in target.table_tiers))])
    kept = {*draft.names, *draft.used, *confidences, *draft.layout.unusable}
    for tier, path in () if draft.piece.cut else zip(source.annotation.tiers, source.sources, strict=True):
        if path and tier.name not in kept:
            draft.lose(tier.name, "tiers", sum(map(bool, tier.labels)), "the layout has no place for this tier")


def _fill_cells(draft: AnnotationBuilder) -> None:
    """The columns that repeat a tier. Where the tier is the source's own, its cell stays too."""
    target, stated = draft.target, draft.plan.stated
    for tier in draft.annotation.tiers:
        if tier.name in target.table_tiers:
            draft.cells[tier.name] = " ".join(filter(None, tier.labels))
        for column in target.attributes_like(tier.name):
            if tier.name in draft.made or not stated.get(column):
                # In such a cell, blanks part the words.
                is_phones = tier.name == target.name("canonical")
                draft.cells[column] = " ".join(each.replace(" ", "") if is_phones else each for each in tier.labels)
    if not stated.get("prompt") and (prompt := render(text_of(draft), "plain")):
        draft.cells["prompt"] = prompt


def _add_header(draft: AnnotationBuilder, seconds: float | None) -> None:
    plan, attrs = draft.plan, draft.annotation.attrs
    if not (draft.keeps and plan.id == plan.source and attrs):
        values, templates = {**plan.attrs, "id": plan.id}, draft.layout.release.header
        attrs = {**attrs, **{key: text for key, template in templates.items() if (text := fill(template, values))}}
    draft.annotation = replace(draft.annotation, attrs=attrs, span=(0.0, seconds) if seconds else None, recording=None)
