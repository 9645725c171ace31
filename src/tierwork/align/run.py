"""Aligning a corpus, and writing the result as an overlay."""

import os
from dataclasses import dataclass, field, replace
from itertools import chain
from math import fsum
from pathlib import Path

from tierwork.align.corpus import plan_alignment
from tierwork.align.findings import doubtful
from tierwork.align.model import load_model, to_bytes
from tierwork.align.partitur import as_partitur
from tierwork.align.pronouncing import aligning_pronouncer
from tierwork.align.reductions import load_reductions
from tierwork.align.result import Aligned
from tierwork.align.tiers import as_confidences, as_grid
from tierwork.base.arguments import Paths, listed
from tierwork.base.errors import unknown
from tierwork.base.findings import StrPath
from tierwork.base.inputs import refuse_inputs
from tierwork.base.names import safe_path
from tierwork.base.output import new_file, new_folder, refuse_existing
from tierwork.corpus.chosen_markup import in_markup
from tierwork.corpus.inference.unclear import refuse_unclear_tables
from tierwork.corpus.opened import OpenedCorpus, open_corpus
from tierwork.corpus.speaker_channels import ChannelOption
from tierwork.corpus.task import PublicCorpus
from tierwork.edit.journal import refuse_corrected
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.model.loss import Loss, total
from tierwork.model.report import Report

_SUFFIXES = {"textgrid": "TextGrid", "partitur": "par", "tsv": "tsv"}
_TARGETS = ("textgrid", "partitur")


@dataclass(frozen=True, slots=True)
class AlignmentReport(Report):
    """What `Corpus.align` did, and how sure it is.

    `counts` has `recordings`, `seconds`, `words`, `phones`, and the corrected boundaries that were `learnt_from`.
    """

    confidence: dict[str, float] = field(default_factory=dict)
    """By recording, from 0 to 1, the lowest first."""
    unknown: dict[str, int] = field(default_factory=dict)
    """The words that were aligned as `spn`, with their counts, the commonest first."""
    by_rule: dict[str, int] = field(default_factory=dict)
    """The same for the words that were pronounced by rule."""


def align(
    self: PublicCorpus,
    output: StrPath,
    *,
    lexicon: Paths = (),
    language: str | None = None,
    spelling: StrPath | None = None,
    learn_from: Paths = (),
    model: StrPath | None = None,
    save_model: StrPath | None = None,
    reductions: StrPath | None = None,
    to: str = "textgrid",
    channel: ChannelOption = None,
    snap: bool = False,
    faithful: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
) -> AlignmentReport:
    """Find the boundaries of words and phones, and write them to the folder `output` as an overlay.

    - `lexicon`: files of pronunciations. `language`: for pronouncing the words that no lexicon has.
    - `spelling`: for the same, a table of letters and their sounds, or `letters` to use each as a phone.
    - `learn_from`: corpora, or overlays of this one, whose corrected phones teach the aligner.
    - `model`: a saved model to use as it is. `save_model`: where to save the model.
    - `reductions`: `de` or a TOML file, with rules that add the reduced forms of running speech.
    - `to`: `textgrid`, or `partitur` for a MAU tier.
    - `channel`: the channel for all, or for each speaker; by default each speaker's own.
    - `snap`: move boundaries to positive zero crossings.
    - `faithful`: every word of the transcripts is said, so none is skipped, however poorly it fits.

    docs/reference/accuracy.md describes the method.
    """
    corpus = self._opened
    if (to := to.lower()) not in _TARGETS:
        raise unknown("format for an alignment", to, _TARGETS)
    corpus.refuse_inside(output)
    refuse_corrected(output)
    refuse_unclear_tables(corpus.listing)
    if save_model:
        corpus.refuse_inside(save_model)
        refuse_existing(save_model, overwrite=overwrite)
    teachers = [_teacher(corpus, path) for path in listed(learn_from)]
    outputs = (
        _path(Path(output), recording.id, name) for recording in corpus.recordings.values() for name in ("tsv", to)
    )
    inputs = chain(
        listed(lexicon),
        listed(learn_from),
        (model, reductions, spelling),
        *map(OpenedCorpus.files, (corpus, *teachers)),
    )
    refuse_inputs(chain((output, save_model), outputs), inputs)
    with new_folder(output, overwrite=overwrite) as folder:
        pronouncer = aligning_pronouncer(corpus, listed(lexicon), language, spelling=spelling)
        plan = plan_alignment(
            in_markup(corpus, pronouncer.markup),
            pronouncer,
            model=load_model(model) if model else None,
            teachers=teachers,
            reductions=load_reductions(reductions) if reductions else (),
            channel=channel,
            snap=snap,
            faithful=faithful,
            jobs=jobs,
        )
        findings, losses, seconds, confidence, words, phones = list(plan.findings), [], [], {}, 0, 0
        for aligned in plan.run(jobs=jobs):
            findings += aligned.findings
            if aligned.utterances or aligned.disagreements:
                losses += _write_alignment_files(aligned, corpus, folder, to)
                confidence[aligned.id] = round(aligned.confidence, 3)
            if aligned.utterances:
                seconds.append(aligned.seconds)
                words += sum(word.token.spoken for word in aligned.words)
                phones += sum(len(word.said.phones) for word in aligned.words)
    if save_model:
        with new_file(save_model, overwrite=overwrite) as scratch:
            scratch.write_bytes(to_bytes(plan.aligner.model))
    ranked = dict(sorted(confidence.items(), key=lambda pair: pair[1]))
    counts = {"recordings": len(seconds), "seconds": fsum(seconds), "words": words, "phones": phones}
    return AlignmentReport(
        os.fspath(output),
        counts | {"learnt_from": plan.learnt},
        tuple(total(losses)),
        (*dict.fromkeys(findings), *doubtful(ranked)),
        confidence=ranked,
        unknown=dict(plan.unknown.most_common()),
        by_rule=dict(plan.by_rule.most_common()),
    )


def _teacher(corpus: OpenedCorpus, path: StrPath) -> OpenedCorpus:
    """Open what `learn_from` names: a corpus with its own audio, or the recordings that an overlay corrects."""
    own = open_corpus([path])
    if any(recording.signals for recording in own.recordings.values()):
        return own
    laid = corpus.with_overlay(path)
    corrected = {key: each for key, each in laid.recordings.items() if each.overlays != corpus.recordings[key].overlays}
    return replace(laid, recordings=corrected)


def _write_alignment_files(aligned: Aligned, corpus: OpenedCorpus, folder: Path, to: str) -> list[Loss]:
    """Write a recording's confidences and its alignment, and return what the alignment's file could not hold.

    If no utterance was aligned, only the confidences are written, and the losses are those of their file.
    """
    files = {"tsv": as_confidences(aligned)}
    if aligned.utterances:
        files[to] = as_grid(aligned) if to == "textgrid" else as_partitur(aligned, corpus.reader(aligned.id))
    for name, annotation in files.items():
        data, losses = registry.to_bytes(annotation, name, WriteOptions())
        path = _path(folder, aligned.id, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return losses


def _path(folder: Path, id: str, format: str) -> Path:
    """The path of a recording's output file in a format."""
    return folder / f"{safe_path(id)}.{_SUFFIXES[format]}"
