"""The tiers that a layout asks for, from those that play the same roles in the source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tierwork.audio.file import AudioFile
from tierwork.corpus.roles import Part
from tierwork.corpus.template import fill
from tierwork.lexicon.words import headwords
from tierwork.model.annotation import Annotation, select
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Token, is_phone, render, tokenise, tokens_of
from tierwork.release.broadcast import add_broadcast
from tierwork.release.draft import Draft
from tierwork.release.phones import converted, crossings_near, filled, relabelled
from tierwork.release.pieces import Phone, Piece, Word
from tierwork.release.plan import Plan, Said
from tierwork.release.spelling import is_noise, running, spell
from tierwork.release.target import Target

ALIGNED = "aligned automatically"
_TRANSLATIONS = ("translation", "TLN")


def draft_of(piece: Piece, target: Target, plan: Plan, audio: AudioFile | None = None) -> Draft:
    """All the tiers of a recording. With its `audio`, boundaries go to zero crossings where the layout has them so."""
    return _Drafter(piece, target, plan, audio).run()


class _Drafter:
    def __init__(self, piece: Piece, target: Target, plan: Plan, audio: AudioFile | None) -> None:
        self.piece, self.target, self.plan, self.audio = piece, target, plan, audio
        self.layout, self.cast, self.markup = target.layout, piece.loader.cast, target.source.markup
        self.source = piece.loader.assembly.annotation
        self.overlaid = piece.loader.assembly.overlaid
        self.keeps = target.alike and not piece.cut
        self.draft = Draft()
        self.used: set[str] = set()
        """The source's tiers that live on under the layout's names."""
        self.words: Sequence[Word] = piece.words
        self.word_tier: str | None = None
        """Its items are `words`."""

    def run(self) -> Draft:
        if self.target.is_unusable(self.plan.stated):
            return self.draft
        self._carry()
        if self.target.rest and self.target.rest.format == "utf":
            if not (self.keeps and self.draft.has("turn")):
                add_broadcast(self.draft, self.piece, self.layout, self.plan)
                self._use(self.cast.utterances, self.cast.transcript, self.cast.words)
        elif not (self.keeps and self.target.is_open):
            self._words()
            self._canonical()
            self._phones()
            self._tones()
            self._utterances()
            self._transcript()
            self._translations()
        self._finish()
        return self.draft

    def _name(self, parts: Sequence[Part]) -> str | None:
        return self.source.tiers[parts[0].position].name if parts else None

    def _use(self, *roles: Sequence[Part]) -> None:
        self.used |= {self.source.tiers[part.position].name for parts in roles for part in parts}

    def _carry(self) -> None:
        """Start from the source's tiers that need no change."""
        cast, target = self.cast, self.target
        playing = {
            part.position for role in (cast.words, cast.phones, cast.canonical, cast.transcript) for part in role
        }
        playing |= {part.position for part in cast.utterances if target.name("utterances")}
        free = target.is_open or not (target.names("words") or target.names("phones"))
        kept = [
            n
            for n, tier in enumerate(self.source.tiers)
            if self.piece.loader.assembly.sources[n] and not self.piece.cut
            if self.keeps or free
            if self.keeps or n not in playing or not target.names("words")
        ]
        header = {key: value for key, value in self.source.attrs.items() if key.lower() not in target.omit}
        base = select(self.source, kept)
        self.draft.annotation = replace(base, attrs=header) if self.keeps else Annotation(base.tiers, base.relations)

    def _is_kept(self, role: str, parts: Sequence[Part]) -> bool:
        """Whether the source's tier can stay. An aligner's cannot, since it leaves its pauses blank."""
        names, name = self.target.names(role), self._name(parts)
        if not self.keeps or name not in (names[:1] if self.target.name(role) in self.target.stated else names):
            return False
        return name not in self.overlaid or all(self.source.tiers[parts[0].position].labels)

    @cached_property
    def _text_agrees(self) -> bool:
        """Whether the transcript has the words of the word tier, and so may stand for it with its noises."""
        one, other = (
            [label.lower() for t in tokens if t.type != "punctuation" and not is_noise(t) and (label := self._spell(t))]
            for tokens in (self.piece.text, [word.token for word in self.piece.words])
        )
        return one == other

    def _spell(self, token: Token) -> str:
        return spell(token, self.markup, self.layout)

    def _words(self) -> None:
        name, words = self.target.name("words"), self.piece.words
        is_stale = (
            self._name(self.cast.transcript) in self.overlaid and self._name(self.cast.words) not in self.overlaid
        )
        if is_stale and not self._text_agrees and not self.piece.cut:
            words = self.words = [Word(token) for token in self.piece.text]
        elif self._is_kept("words", self.cast.words) and not (is_stale and self.target.noises):
            self.word_tier = self._name(self.cast.words)
            return
        if name is None or not any(word.token.spoken or word.token.type == "unclear" for word in words):
            return
        if self.target.holds_symbols(name):
            self.words = [w for w in words if self._spell(w.token) and w.token.type != "punctuation"]
            self.words = [word for word in self.words if not is_noise(word.token)]
            tier = Tier(name, "symbol", tuple(self._spell(word.token) for word in self.words))
        elif (timed := self._timed_words(name, words)) is not None:
            tier = timed
        else:
            return
        self.draft.drop([self._name(self.cast.words), self._name(self.cast.canonical), self.target.noises])
        self.draft.put(tier)
        self.word_tier = name
        self._use(self.cast.words)
        if tier.kind == "interval" and self._is_aligned(self.cast.words if self.cast.words else ()):
            self.draft.automatic[name] = ALIGNED
        has_text = self.piece.text and self._text_agrees
        self._noises(self.piece.text if has_text else [word.token for word in words])

    def _timed_words(self, name: str, words: Sequence[Word]) -> Tier | None:
        said = [word for word in words if self._spell(word.token) and word.token.type != "punctuation"]
        if not all(word.span or is_noise(word.token) for word in said):
            return None
        release = self.layout.release
        rows = [
            Phone(
                *word.span, release.noise if is_noise(word.token) and release.pause else self._spell(word.token), (0, n)
            )
            for n, word in enumerate(said)
            if word.span
        ]
        rows = list(filled(rows, release.pause, self.piece.seconds))
        self.words = [said[row.word[1]] if row.word else Word(Token(row.label, "pause")) for row in rows]
        return _intervals(name, rows)

    def _noises(self, tokens: Sequence[Token]) -> None:
        """Each noise lies after one word and before the next."""
        name, words = self.target.noises, self.word_tier or ""
        labels, after, before, done = [], [], [], 0
        for token in tokens:
            if is_noise(token):
                after += [(done - 1, len(labels))] * (done > 0)
                before += [(done, len(labels))] * (done < len(self.words))
                labels.append(self._spell(token))
            elif token.type != "punctuation" and self._spell(token):
                done += 1
        if name and labels:
            links = (words, name, "after", after), (words, name, "before", before)
            self.draft.put(Tier(name, "symbol", tuple(labels)), *links)  # type: ignore[arg-type]
            self.used.add(name)
        elif self.target.holds_symbols(words):
            self.draft.lose(None, "noises", len(labels), f"{words} has no place for noises")

    @cached_property
    def _said(self) -> list[Said]:
        """For each item of the tier of words or, without one, each token of the text."""
        markup = self.layout.markup
        name = self.word_tier or self.target.name("words")
        if self.draft.has(name):
            tokens = tokens_of(self.draft.annotation.tier(name or ""), markup)
        else:
            tokens = tokenise(running((word.token for word in self.piece.words), self.markup, self.layout), markup)
        forms = [word.form for word in self.words] if self.word_tier else [None] * len(tokens)
        return [
            Said(token.label.strip(), " ".join(headwords([token], markup)) or None, form)
            for token, form in zip(tokens, forms, strict=True)
        ]

    def _canonical(self) -> None:
        name, words = self.target.name("canonical"), self.word_tier
        wanted = name in self.target.stated or (self.target.is_open and any(word.form for word in self.words))
        if not (name and words and wanted) or self.draft.has(name):
            return
        items = [n for n, word in enumerate(self.words) if word.token.type != "pause"]
        labels = tuple(self.plan.forms.get(self._said[n], self.layout.release.noise) for n in items)
        self.draft.put(Tier(name, "symbol", labels), (words, name, "same", [(n, at) for at, n in enumerate(items)]))
        self._use(self.cast.canonical)
        if not all(self.words[n].form for n in items):
            self.draft.automatic[name] = "looked up in a lexicon, or pronounced by rule"

    def _is_aligned(self, parts: Sequence[Part]) -> bool:
        name = self._name(parts)
        by_phones = parts is not self.cast.phones and self._name(self.cast.phones) == "MAU"
        return name == "MAU" or by_phones or (name in self.overlaid and name in ("words", "phones"))

    def _phones(self) -> None:
        name, release, timing = self.target.name("phones"), self.layout.release, self.layout.check.timing
        is_kept = self._is_kept("phones", self.cast.phones)
        if is_kept and self._is_aligned(self.cast.phones):
            self.draft.automatic[self._name(self.cast.phones) or ""] = ALIGNED
        needs_links = self.word_tier in self.draft.made and self.target.holds_symbols(name)
        if not name or not self.piece.phones or not self.target.home(name) or (is_kept and not needs_links):
            return
        rows = relabelled(self.piece.phones, self.markup, self.plan.alphabets, release)
        rows = list(filled(rows, release.pause, self.piece.seconds))
        if self.audio and name in timing.zero_crossings:
            moved = crossings_near((time for row in rows for time in row[:2]), self.audio)
            number = sum(abs(new - old) * self.audio.rate > 1 for old, new in moved.items())
            self.draft.lose(name, "moved", number, "boundaries moved by up to 20 ms, to a positive zero crossing")
            rows = [
                row._replace(start=moved.get(row.start, row.start), end=moved.get(row.end, row.end)) for row in rows
            ]
        numbers = {word.key: n for n, word in enumerate(self.words) if word.key and self.word_tier}
        pairs = [(numbers[row.word], n) for n, row in enumerate(rows) if row.word in numbers]
        self.draft.drop([self._name(self.cast.phones)])
        self.draft.put(_intervals(name, rows), (self.word_tier or "", name, "covers", pairs))
        self._use(self.cast.phones)
        self._report_phones(name)

    def _report_phones(self, name: str) -> None:
        old, new = self.plan.alphabets
        if self._is_aligned(self.cast.phones):
            self.draft.automatic[name] = ALIGNED
        if old and new and old != new:
            sizes = [len(converted(p.label, old, new)) for p in self.piece.phones if is_phone(p.label, self.markup)]
            self.draft.automatic.setdefault(name, f"converted from the alphabet {old}")
            self.draft.lose(name, "alphabet", len(sizes), f"phones of {old} became the nearest of {new}")
            self.draft.lose(
                name, "split", sum(n > 1 for n in sizes), "phones became several, which share the time evenly"
            )
            self.draft.lose(name, "joined", sizes.count(0), f"phones that {new} lacks joined a neighbour")

    def _tones(self) -> None:
        name = self.target.name("tones")
        if name in self.target.stated and self.cast.tones and not self.draft.has(name) and not self.piece.cut:
            tier = self.cast.tones[0].of(self.piece.loader.annotation.tiers)
            self.draft.drop([tier.name])
            self.draft.put(Tier(name or "", tier.kind, tier.labels, tier.starts, tier.ends))
            self._use(self.cast.tones)

    def _utterances(self) -> None:
        name, timed = self.target.name("utterances"), [each for each in self.piece.utterances if each.item]
        if name and timed and not self._is_kept("utterances", self.cast.utterances):
            rows = [(running(each.tokens, self.markup, self.layout), each.start, each.end) for each in timed]
            speakers = {"speaker": tuple(each.speaker for each in timed)}
            self.draft.put(Tier(name, "interval", *zip(*rows, strict=True), item_attrs=speakers))
            self._use(self.cast.utterances)

    @cached_property
    def _text(self) -> Sequence[Token]:
        return self.piece.text if self.piece.text and self._text_agrees else [word.token for word in self.piece.words]

    def _transcript(self) -> None:
        name, target = self.target.name("transcript"), self.target
        wanted = name in target.stated or (target.is_open and not self.draft.has(target.name("utterances")))
        if name and wanted and not self.draft.has(name) and (text := running(self._text, self.markup, self.layout)):
            self.draft.put(Tier(name, "symbol", (text,), attrs={"scope": "recording"}))
            self._use(self.cast.transcript)

    def _translations(self) -> None:
        facts = self.layout.check
        names = (*self.target.source.check.text.translations, *facts.text.translations, *_TRANSLATIONS)
        found = [tier for name in names for tier in self.source.tiers if tier.name == name and any(tier.labels)]
        if not found or self.piece.cut:
            return
        origin = next((tier for tier in found if tier.name in self.overlaid), found[0])
        text = " ".join(filter(None, origin.labels))
        text = text if self.keeps else running(tokenise(text, self.markup), self.markup, self.layout)
        language = self.plan.attrs.get("language", "")
        for name in facts.text.translations:
            is_stale = name != origin.name and (origin.name in self.overlaid or self.word_tier in self.draft.made)
            if self.draft.has(name) and not is_stale:
                continue
            if name in self.target.table_tiers:
                self.draft.put(Tier(name, "symbol", (text,), attrs={"scope": "recording"}))
            elif self.word_tier:
                into = facts.translated_into.get(language)
                attrs = {"direction": (f"{language}>{into}".upper(),)} if into else {}
                pairs = [(0, n) for n in range(len(self.words))]
                self.draft.put(Tier(name, "symbol", (text,), item_attrs=attrs), (name, self.word_tier, "covers", pairs))
        self.used |= {tier.name for tier in found if facts.text.translations}

    def _finish(self) -> None:
        draft, target = self.draft, self.target
        homeless = [name for name in draft.names if not target.home(name) and name not in target.table_tiers]
        draft.drop((*homeless, *(name for name in self.overlaid if name.endswith("confidence"))))
        self._cells()
        draft.text = tuple(self._said)
        texts = (
            label
            for tier in draft.annotation.tiers
            if tier.name in self.layout.check.text.translations[:1]
            for label in tier.labels
        )
        draft.translated = frozenset(headwords(tokenise(" ".join(texts), self.layout.markup), self.layout.markup))
        if target.is_open:
            draft.automatic |= {
                name: ALIGNED for name in draft.names if name in ("MAU", *{"words", "phones"} & self.overlaid)
            }
        if not self.piece.cut:
            stated = (
                tier for tier, path in zip(self.source.tiers, self.piece.loader.assembly.sources, strict=True) if path
            )
            for tier in (tier for tier in stated if tier.name not in (*draft.names, *self.used, *self.layout.unusable)):
                draft.lose(tier.name, "tiers", sum(map(bool, tier.labels)), "the layout has no place for this tier")
        values = {**self.plan.attrs, "id": self.plan.id}
        header = {key: text for key, template in self.layout.release.header.items() if (text := fill(template, values))}
        is_own = self.keeps and self.plan.id == self.plan.source and draft.annotation.attrs
        attrs = draft.annotation.attrs if is_own else {**draft.annotation.attrs, **header}
        span = (0.0, seconds) if (seconds := self.audio.seconds if self.audio else self.piece.seconds) else None
        draft.annotation = replace(draft.annotation, attrs=attrs, span=span, recording=None)

    def _cells(self) -> None:
        """The columns that repeat a tier. Where the tier is the source's own, its cell stays too."""
        draft, target = self.draft, self.target
        for name in filter(None, (self.word_tier, target.name("canonical"))):
            for column in target.attributes_like(name) if draft.has(name) else ():
                if name in draft.made or not self.plan.stated.get(column):
                    labels = draft.annotation.tier(name).labels
                    is_words = name == self.word_tier
                    draft.cells[column] = " ".join(x if is_words else x.replace(" ", "") for x in labels if x)
        for tier in draft.annotation.tiers:
            if tier.name in target.table_tiers:
                draft.cells[tier.name] = " ".join(filter(None, tier.labels))
        if not self.plan.stated.get("prompt") and (prompt := render(self._text, "plain")):
            draft.cells["prompt"] = prompt


def _intervals(name: str, rows: Sequence[Phone]) -> Tier:
    starts, ends, labels, _ = zip(*rows, strict=True)
    return Tier(name, "interval", labels, starts, ends)
