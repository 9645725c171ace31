"""Giving recordings their rows of the files of records, when a corpus is opened."""

from collections.abc import Sequence
from sys import intern

import polars as pl

from tierwork.base.bulk.frames import REPEATED, folded
from tierwork.base.findings import UNREADABLE
from tierwork.base.messages import count, excerpt
from tierwork.corpus.catalogue.clip_table import ClipTable
from tierwork.corpus.catalogue.packed import TRANSCRIPT
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.discovery.shared_files import UNPLACED
from tierwork.corpus.discovery.walk import Listing
from tierwork.corpus.joins import ROWS_DISAGREE
from tierwork.corpus.layout.schema import Layout, Records
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.records.audio_names import AudioNames
from tierwork.corpus.records.items import ATTRIBUTE, FILE, KEY, LINE, Joined, TimedRecords
from tierwork.corpus.records.meaning import BETWEEN_IDS, report_rows
from tierwork.corpus.records.parts import read_in_parts
from tierwork.formats.tables import BAD_ROW

_OF_RECORDING = ("speaker", "split", "unusable")
"""The meanings that become attributes of a recording."""


def place_rows(
    matches: Sequence[Match],
    joined: Joined,
    layout: Layout,
    recordings: dict[str, RecordingFiles],
    clips: ClipTable | None,
    listing: Listing,
) -> None:
    """Read the files of records that are about many recordings, and give each recording or clip its rows.

    Audio that rows name and no pattern found, such as a Parquet file's cells, is added to the `recordings`. So are the
    clips that get more than one text. Faulty rows, unplaced rows and unread files are noted in `listing`.
    """
    audio_names = AudioNames(recordings, clips.frame.select(KEY, "audio") if clips else None, listing)
    timed_frames = []
    for kind in layout.records:
        files = [(match.file.path, match.fields) for match in matches if match.kind is kind]
        files = [file for file in files if _has_unicode_path(file[0], listing)]
        if not files:
            continue
        tables = {name: joined[name] for name in kind.join if name in joined}
        placed, unplaced, findings = [], [], []
        for rows in read_in_parts(kind, files, tables, layout):
            findings += rows.findings
            for finding in rows.unread:
                listing.leave_out(finding)
            frame = rows.frame.with_columns(_keys_of(rows.frame, kind, audio_names).alias(KEY))
            unplaced.append(frame.filter(pl.col(KEY).is_null()).select(FILE, LINE, "audio", "recording"))
            placed.append(_compact(frame.filter(pl.col(KEY).is_not_null())))
        listing.findings += dict.fromkeys(findings)
        _report_unplaced(pl.concat(unplaced), listing)
        frame = pl.concat(placed, how="diagonal")
        if kind.unlisted:
            for key in recordings.keys() - set(frame[KEY]):
                recordings[key].attrs = kind.unlisted | recordings[key].attrs
            if clips:
                clips.assume(kind.unlisted, unless_among=frame[KEY])
        timed, whole = _timed_and_whole(frame, listing)
        if clips:
            recordings |= clips.as_objects(pl.concat([timed[KEY], whole.filter(pl.col("tier") != TRANSCRIPT)[KEY]]))
        _describe_recordings(whole, recordings, clips, listing)
        timed_frames.append(timed.drop("duration").cast({REPEATED: pl.String}))
    if timed_frames:
        _give_timed_rows(pl.concat(timed_frames, how="diagonal"), recordings)
    listing.findings += audio_names.findings()


def _has_unicode_path(path: str, listing: Listing) -> bool:
    """Whether a file's path can stand in a column of text. If not, the file is left out with a finding."""
    try:
        path.encode()
    except UnicodeEncodeError:
        listing.leave_out(UNREADABLE.finding("a name in its path is not in UTF-8; rename that folder or file", path))
        return False
    return True


def _keys_of(rows: pl.DataFrame, kind: Records, audio_names: AudioNames) -> pl.Series:
    """The key of each row's recording, or null. A row that lists several ids has the first that a recording has."""
    if "audio" in kind.meanings():
        return audio_names.keys_of(rows)
    ids = folded(rows["recording"]).str.split(BETWEEN_IDS).to_frame(KEY).with_row_index(" row")
    each_id = ids.explode(KEY)
    found = each_id.filter(audio_names.are_keys(each_id[KEY])).unique(" row", keep="first")
    return ids.select(" row").join(found, on=" row", how="left", maintain_order="left")[KEY]


def _compact(rows: pl.DataFrame) -> pl.DataFrame:
    """Placed rows in little memory: without the names that placed them, and with each repeated value stored once."""
    repeated = [FILE, "tier", *_OF_RECORDING, *(name for name in rows.columns if name[0] == ATTRIBUTE)]
    # The cells of a row share their line's bytes, so a copy of the text lets the rest of the line go.
    return rows.drop("recording", "audio").with_columns(pl.col(repeated).cast(REPEATED), pl.col("text") + "")


def _report_unplaced(rows: pl.DataFrame, listing: Listing) -> None:
    """One finding for all these rows, since a part of a corpus may have lists of all the other parts."""
    if not rows.is_empty():
        path, line, name = rows.select(FILE, LINE, pl.coalesce("audio", "recording", pl.lit(""))).row(0)
        name = name.replace(BETWEEN_IDS, " or ")
        files = rows[FILE].n_unique()
        more = f", and likewise {count(len(rows) - 1, 'other row')}" if len(rows) > 1 else ""
        more += f" in {files:,} files" if files > 1 else ""
        listing.findings.append(UNPLACED.finding(f"{excerpt(name, 100)} fits no audio or several{more}", path, line))


def _timed_and_whole(frame: pl.DataFrame, listing: Listing) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows about stretches, and those about whole recordings.

    Among stretches, a row with only a duration starts at 0, as toolkits leave out an offset of 0. Any other stretch
    without a start is left out, with a finding in `listing`.
    """
    if not frame["start"].count() and not frame["end"].count():
        return frame.clear(), frame
    start, end, duration = pl.col("start"), pl.col("end"), pl.col("duration")
    is_stretch = (start.is_not_null() | end.is_not_null()).any().over(KEY)
    stretches, whole = frame.filter(is_stretch), frame.filter(~is_stretch)
    is_first = start.is_null() & end.is_null() & duration.is_not_null()
    stretches = stretches.with_columns(
        start=pl.when(is_first).then(0.0).otherwise(start), end=pl.when(is_first).then(duration).otherwise(end)
    )
    listing.findings += report_rows(stretches.filter(start.is_null()), BAD_ROW, pl.lit("the row has no start"))
    return stretches.filter(start.is_not_null()), whole


def _describe_recordings(
    rows: pl.DataFrame, recordings: dict[str, RecordingFiles], clips: ClipTable | None, listing: Listing
) -> None:
    """Give recordings the text and the attributes of rows about them as a whole, where they have none yet.

    Where rows disagree, the first counts, with a finding in `listing`.
    """
    rows = rows.with_columns(pl.col("tier").fill_null(TRANSCRIPT))
    attributes = {name: ATTRIBUTE + name for name in _OF_RECORDING}
    attributes |= {name: name for name in rows.columns if name[0] == ATTRIBUTE}
    _report_disagreements(rows, listing)
    texts = rows.select(KEY, "tier", "text", FILE, LINE).drop_nulls("text")
    texts = texts.filter(pl.struct(KEY, "tier").is_first_distinct())
    for key, tier, text, path, line in texts.filter(pl.col(KEY).is_in(recordings.keys())).iter_rows():
        recordings[key].texts.setdefault(intern(tier), (text, intern(path), line))
    if clips:
        clips.describe(texts.filter(tier=TRANSCRIPT).drop("tier"))
    stated = rows.group_by(KEY).agg(pl.col(name).drop_nulls().first() for name in attributes if rows[name].count())
    of_objects = stated.filter(pl.col(KEY).is_in(recordings.keys()))
    for column in stated.columns[1:]:
        for key, value in of_objects.select(KEY, column).drop_nulls().iter_rows():
            recordings[key].attrs.setdefault(column.removeprefix(ATTRIBUTE), intern(value))
    if clips:
        meanings = [name for name in _OF_RECORDING if name in stated.columns]
        # An attribute may have the name of a meaning, which then counts first.
        own = [pl.coalesce(name, f"^[{ATTRIBUTE}]{name}$").alias(attributes[name]) for name in meanings]
        rest = [name for name in stated.columns[1:] if name.removeprefix(ATTRIBUTE) not in meanings]
        clips.describe(stated.select(KEY, *own, *rest))


def _report_disagreements(rows: pl.DataFrame, listing: Listing) -> None:
    """Report the rows that give a recording another text, speaker or split than an earlier row does."""
    repeated = rows.filter(pl.col(KEY).is_duplicated())
    for name in ("text", "speaker", "split"):
        stated = repeated.select(FILE, LINE, KEY, "tier", name).drop_nulls(name)
        first = pl.col(name).first().over(KEY, "tier")
        message = pl.format(f"an earlier row gives {{}} the {name} '{{}}', which is used", KEY, pl.col(" first"))
        differing = stated.with_columns(first.alias(" first")).filter(pl.col(name) != pl.col(" first"))
        listing.findings += report_rows(differing, ROWS_DISAGREE, message)


def _give_timed_rows(rows: pl.DataFrame, recordings: dict[str, RecordingFiles]) -> None:
    """Give each recording its stretch of the rows, and the attributes on which they all agree.

    A row that several files have, as a split and the list of all do, counts once, with all that they say of it.
    """
    same = [KEY, "tier", "start", "end", "text", "speaker", "channel"]
    if rows.select(same).is_duplicated().any():
        rows = rows.group_by(same, maintain_order=True).agg(
            pl.col(FILE, LINE).first(), pl.exclude(*same, FILE, LINE).drop_nulls().first()
        )
    rows = rows.sort(KEY, "start", maintain_order=True)
    common = [name for name in ("speaker", "split", f"{ATTRIBUTE}language") if name in rows.columns]
    stretches = (
        rows.with_columns(rows.hash_rows().alias(" hash"))
        .with_row_index(" first")
        .group_by(KEY, maintain_order=True)
        .agg(
            pl.col(FILE, " first").first(),
            pl.col(" hash").sum(),
            pl.len(),
            *(pl.when(pl.col(name).n_unique() == 1).then(pl.col(name).first()).alias(name) for name in common),
        )
    )
    frame = rows.drop(KEY)
    for key, path, first, digest, size, *values in stretches.iter_rows():
        recording = recordings[key]
        recording.timed = TimedRecords(path, digest, frame, first, size)
        for name, value in zip(common, values, strict=True):
            if value is not None:
                recording.attrs.setdefault(name.removeprefix(ATTRIBUTE), value)
