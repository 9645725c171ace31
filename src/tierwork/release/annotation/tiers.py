"""The tiers that a layout asks for, from those that play the same roles in the source."""

from dataclasses import replace

from tierwork.audio.file import AudioFile
from tierwork.base.arguments import listed
from tierwork.corpus.derived.confidence import SCORES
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


def build_annotation(
    excerpt: SourceExcerpt, spec: ReleaseSpec, plan: ReleasePlan, audio: AudioFile | None = None
) -> AnnotationBuilder:
    """Build all the tiers of a recording. With its `audio`, boundaries go to zero crossings if the layout asks.

    A recording that is marked unusable is returned without building any.
    """
    builder = AnnotationBuilder(excerpt, spec, plan)
    if spec.is_unusable(plan.stated):
        return builder
    if spec.rest and spec.rest.format == "utf":
        if not (builder.keeps and builder.has("turn")):
            add_broadcast(builder)
        note_words(builder)
    elif builder.keeps and spec.is_open:
        note_words(builder)
        aligned = (parts for parts in (builder.roles.words, builder.roles.phones) if builder.is_aligned(parts))
        builder.automatic |= {builder.name_of(parts) or "": ALIGNED for parts in aligned}
    else:
        add_words(builder)
        note_words(builder)
        add_canonical(builder)
        add_phones(builder, audio)
        for step in (_add_tones, _add_utterances, _add_transcript, _add_translations):
            step(builder)
    _leave_out(builder)
    _fill_cells(builder)
    _add_header(builder, audio.seconds if audio else excerpt.seconds)
    return builder


def _add_tones(builder: AnnotationBuilder) -> None:
    """Add the source's tones under the layout's name for them, if it asks for that tier."""
    name, parts = builder.spec.name("tones"), builder.roles.tones
    if name and name in builder.spec.stated and parts and not builder.has(name) and not builder.excerpt.cut:
        tier = parts[0].of(builder.excerpt.reader.annotation.tiers)
        builder.drop([tier.name])
        builder.put(Tier(name, tier.kind, tier.labels, tier.starts, tier.ends))
        builder.use(parts)


def _add_utterances(builder: AnnotationBuilder) -> None:
    """Add the tier of utterances, or one for each of several speakers where the layout has such tiers.

    Nothing is added for an excerpt that is cut from a recording, or if the source's own tier is kept.
    """
    name, timed = builder.spec.name("utterances"), [each for each in builder.excerpt.utterances if each.item]
    if not (name and timed) or builder.excerpt.cut or builder.is_kept("utterances"):
        return
    own = next((each for each in listed(builder.layout.roles.utterances) if "{speaker}" in each), None)
    is_parted = own and len({each.speaker for each in timed}) > 1 and all(each.speaker for each in timed)
    tiers: dict[str, list[Utterance]] = {}
    for each in timed:
        pattern = first_choice(own or "") if is_parted else name
        tiers.setdefault(pattern.replace("{speaker}", each.speaker or ""), []).append(each)
    for called, said in tiers.items():
        labels = tuple(running(each.tokens, builder.spec) for each in said)
        times = tuple(each.start for each in said), tuple(each.end for each in said)
        speakers = {} if is_parted else {"speaker": tuple(each.speaker for each in said)}
        builder.put(Tier(called, "interval", labels, *times, item_attrs=speakers))
    builder.use(builder.roles.utterances, builder.roles.words)


def _add_transcript(builder: AnnotationBuilder) -> None:
    """Add the recording's running text as one item, if the layout wants it."""
    spec, text = builder.spec, text_of(builder)
    name = spec.name("transcript")
    has_utterances = spec.name("utterances") and builder.name_of(builder.roles.utterances) in builder.used
    wanted = name in spec.stated or (spec.is_open and not has_utterances)
    if name and wanted and not builder.has(name) and (written := running(text, spec)):
        builder.put(whole(name, written))
        builder.use(builder.roles.words)
    if text is builder.excerpt.text and (builder.word_tier or builder.has(name)):
        builder.use(builder.roles.transcript)


def _add_translations(builder: AnnotationBuilder) -> None:
    """Add the source's translation under each name that the layout has for one.

    An overlay's translation is preferred, and an excerpt that is cut from a recording gets none. The translation's
    headwords are noted in `builder.translated`.
    """
    spec, facts, overlaid = builder.spec, builder.layout.check, builder.overlaid
    names = (*spec.source.check.text.translations, *facts.text.translations, *TRANSLATIONS)
    found = [
        tier for name in names for tier in builder.source.annotation.tiers if tier.name == name and any(tier.labels)
    ]
    if not (found and facts.text.translations) or builder.excerpt.cut:
        return
    origin = next((tier for tier in found if tier.name in overlaid), found[0])
    text = " ".join(filter(None, origin.labels))
    text = text if builder.keeps else running(tokenise(text, spec.source.markup), spec)
    language = builder.plan.attrs.get("language", "")
    for name in facts.text.translations:
        is_stale = name != origin.name and (origin.name in overlaid or builder.word_tier in builder.made)
        if builder.has(name) and not is_stale:
            continue
        if name in spec.table_tiers:
            builder.put(whole(name, text))
        elif builder.word_tier:
            into = facts.translated_into.get(language)
            attrs = {"direction": (f"{language}>{into}".upper(),)} if into else {}
            pairs = [(0, n) for n in range(len(builder.words))]
            builder.put(Tier(name, "symbol", (text,), item_attrs=attrs), (name, builder.word_tier, "covers", pairs))
    builder.used |= {tier.name for tier in found}
    builder.translated = frozenset(headwords(tokenise(text, builder.layout.markup), builder.layout.markup))


def _leave_out(builder: AnnotationBuilder) -> None:
    """Drop the tiers that the layout has no place for, and report them. An aligner's confidences are no loss."""
    spec, source = builder.spec, builder.source
    confidences = [name for name in source.overlaid if name in SCORES]
    builder.drop([*confidences, *(name for name in builder.names if not (spec.home(name) or name in spec.table_tiers))])
    kept = {*builder.names, *builder.used, *confidences, *builder.layout.unusable}
    for tier, path in () if builder.excerpt.cut else zip(source.annotation.tiers, source.sources, strict=True):
        if path and tier.name not in kept:
            builder.losses.add(tier.name, "tiers", sum(map(bool, tier.labels)), "the layout has no place for this tier")


def _fill_cells(builder: AnnotationBuilder) -> None:
    """Fill the tables' cells that repeat a tier. Where the tier is the source's own, its cell stays too.

    If the source states no prompt, the spoken text becomes the prompt.
    """
    spec, stated = builder.spec, builder.plan.stated
    for tier in builder.annotation.tiers:
        if tier.name in spec.table_tiers:
            builder.cells[tier.name] = " ".join(filter(None, tier.labels))
        for column in spec.attributes_like(tier.name):
            if tier.name in builder.made or not stated.get(column):
                # In such a cell, blanks part the words.
                is_phones = tier.name == spec.name("canonical")
                builder.cells[column] = " ".join(each.replace(" ", "") if is_phones else each for each in tier.labels)
    if not stated.get("prompt") and (prompt := render(text_of(builder), "plain")):
        builder.cells["prompt"] = prompt


def _add_header(builder: AnnotationBuilder, seconds: float | None) -> None:
    """Give the annotation its span, and the layout's header fields unless the source's header can stay."""
    plan, attrs = builder.plan, builder.annotation.attrs
    if not (builder.keeps and plan.id == plan.source and attrs):
        values, templates = {**plan.attrs, "id": plan.id}, builder.layout.release.header
        attrs = {**attrs, **{key: text for key, template in templates.items() if (text := fill(template, values))}}
    builder.annotation = replace(
        builder.annotation, attrs=attrs, span=(0.0, seconds) if seconds else None, recording=None
    )
