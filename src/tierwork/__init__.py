"""Open annotated speech corpora as their archives shipped them.

What this module exports is public, and keeps working from release to release. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tierwork.align.run import AlignmentReport as AlignmentReport
    from tierwork.api.corpus import Corpus as Corpus
    from tierwork.api.corpus import open as open
    from tierwork.api.demo import demo as demo
    from tierwork.api.diff import Diff as Diff
    from tierwork.api.diff import diff as diff
    from tierwork.api.files import convert as convert
    from tierwork.api.files import read as read
    from tierwork.api.files import read_all as read_all
    from tierwork.api.files import read_audio as read_audio
    from tierwork.api.files import write as write
    from tierwork.api.header import header as header
    from tierwork.api.hit import Hit as Hit
    from tierwork.api.hits import Hits as Hits
    from tierwork.api.recording import Recording as Recording
    from tierwork.api.show import show as show
    from tierwork.base.cluster import cluster as cluster
    from tierwork.base.errors import ConflictError as ConflictError
    from tierwork.base.errors import QueryError as QueryError
    from tierwork.base.errors import ReadError as ReadError
    from tierwork.base.errors import TierworkError as TierworkError
    from tierwork.base.errors import TierworkWarning as TierworkWarning
    from tierwork.base.errors import UsageError as UsageError
    from tierwork.base.errors import WriteError as WriteError
    from tierwork.base.findings import Finding as Finding
    from tierwork.change.report import ChangeReport as ChangeReport
    from tierwork.check.result import CheckResult as CheckResult
    from tierwork.check.result import explain as explain
    from tierwork.corpus.layout.listing import layouts as layouts
    from tierwork.corpus.recording import Signal as Signal
    from tierwork.edit.draft import Conflict as Conflict
    from tierwork.edit.draft import Draft as Draft
    from tierwork.edit.draft import NeedsUnicodeError as NeedsUnicodeError
    from tierwork.export.target import Target as Target
    from tierwork.formats.format import Format as Format
    from tierwork.formats.format import WriteOptions as WriteOptions
    from tierwork.formats.source import Source as Source
    from tierwork.lexicon.run import lexicon_pronounce as lexicon_pronounce
    from tierwork.lexicon.stats import lexicon_stats as lexicon_stats
    from tierwork.measure.measurements import Measurements as Measurements
    from tierwork.model.annotation import Annotation as Annotation
    from tierwork.model.loss import Loss as Loss
    from tierwork.model.reference import Entry as Entry
    from tierwork.model.reference import Lexicon as Lexicon
    from tierwork.model.reference import Speaker as Speaker
    from tierwork.model.reference import Table as Table
    from tierwork.model.relation import Relation as Relation
    from tierwork.model.report import Ledger as Ledger
    from tierwork.model.report import Report as Report
    from tierwork.model.tier import Item as Item
    from tierwork.model.tier import Tier as Tier
    from tierwork.phonetics.markup import Token as Token
    from tierwork.phonetics.markup import render as render
    from tierwork.phonetics.markup import tokenise as tokenise
    from tierwork.picture.figure import Picture as Picture
    from tierwork.recognise.run import RecognitionReport as RecognitionReport
    from tierwork.studio.dialogue.run import dialogue_split as dialogue_split
    from tierwork.studio.prompts.run import prompts_select as prompts_select
    from tierwork.transcribe.timeline import Timeline as Timeline
    from tierwork.transcribe.transcription import Transcription as Transcription
    from tierwork.transcribe.turns import Turn as Turn
    from tierwork.voice.run import Speech as Speech
    from tierwork.voice.run import Voice as Voice
    from tierwork.voice.run import VoiceReport as VoiceReport
    from tierwork.voice.run import voice_say as voice_say
    from tierwork.web.record import record as record
    from tierwork.web.view import view as view

_NAMES = {
    "align.run": ["AlignmentReport"],
    "recognise.run": ["RecognitionReport"],
    "change.report": ["ChangeReport"],
    "check.result": ["CheckResult", "explain"],
    "api.corpus": ["Corpus", "open"],
    "api.demo": ["demo"],
    "studio.dialogue.run": ["dialogue_split"],
    "api.diff": ["Diff", "diff"],
    "edit.draft": ["Conflict", "Draft", "NeedsUnicodeError"],
    "api.files": ["convert", "read", "read_all", "read_audio", "write"],
    "api.header": ["header"],
    "api.hit": ["Hit"],
    "api.hits": ["Hits"],
    "export.target": ["Target"],
    "formats.format": ["Format", "WriteOptions"],
    "formats.source": ["Source"],
    "lexicon.run": ["lexicon_pronounce"],
    "lexicon.stats": ["lexicon_stats"],
    "measure.measurements": ["Measurements"],
    "picture.figure": ["Picture"],
    "studio.prompts.run": ["prompts_select"],
    "api.recording": ["Recording"],
    "api.show": ["show"],
    "transcribe.timeline": ["Timeline"],
    "transcribe.transcription": ["Transcription"],
    "voice.run": ["Speech", "Voice", "VoiceReport", "voice_say"],
    "base.cluster": ["cluster"],
    "base.errors": [
        "ConflictError",
        "QueryError",
        "ReadError",
        "TierworkError",
        "TierworkWarning",
        "UsageError",
        "WriteError",
    ],
    "base.findings": ["Finding"],
    "corpus.layout.listing": ["layouts"],
    "corpus.recording": ["Signal"],
    "transcribe.turns": ["Turn"],
    "model.annotation": ["Annotation"],
    "model.loss": ["Loss"],
    "model.reference": ["Entry", "Lexicon", "Speaker", "Table"],
    "model.relation": ["Relation"],
    "model.report": ["Ledger", "Report"],
    "model.tier": ["Item", "Tier"],
    "phonetics.markup": ["Token", "render", "tokenise"],
    "web.record": ["record"],
    "web.view": ["view"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    """Import a name on first use, so that `import tierwork` and `tierwork --help` are quick."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'tierwork' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"{__name__}.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return __all__
