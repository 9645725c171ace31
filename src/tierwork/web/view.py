"""Starting the viewer."""

import sys
from contextlib import closing
from typing import TYPE_CHECKING

from tierwork.base.extras import require
from tierwork.base.findings import StrPath

if TYPE_CHECKING:
    from tierwork.api.corpus import Corpus
    from tierwork.corpus.speaker_channels import ChannelOption
    from tierwork.measure.speaker_settings import Ceiling


def view(
    corpus: "Corpus",
    *,
    port: int | None = None,
    browser: bool = True,
    edit: bool = False,
    in_place: bool = False,
    author: str | None = None,
    review: StrPath | None = None,
    codes: str | None = None,
    blind: bool = False,
    formant_ceiling: "Ceiling" = None,
    voice: StrPath | None = None,
    channel: "ChannelOption" = None,
    jobs: int = 1,
) -> list[str]:
    """Show a corpus in the browser until interrupted. Returns the ids of the recordings whose edits were not saved.

    Those edits are kept for the next start. With `edit`, saves go to the corpus's last overlay, or with `in_place`
    to the files themselves. `author` is the name for the journal and for verdicts, and `review` the file that keeps
    the verdicts. `codes`, such as `r=present,absent`, are put on keys, and `blind` shuffles the hits and shows nothing
    of them. `formant_ceiling` is as for `measure`.
    `voice` is the folder of a voice, for a page that speaks with it. `channel` says which channel everyone, or
    each speaker, is heard on; see docs/guides/channels.md.
    """
    for package in ("fastapi", "uvicorn"):
        require(package, "view", "the viewer")
    from tierwork.web.routes import viewer_app
    from tierwork.web.server import serve
    from tierwork.web.viewer.viewer import Viewer

    def announce(url: str) -> None:
        """Print the viewer's address, and where edits are saved."""
        saving = [f"Edits are saved to {viewer.saves_to}"] if edit else []
        print(f"The viewer is at {url}", *saving, "Ctrl+C stops it", sep="\n", file=sys.stderr, flush=True)

    with closing(
        Viewer(
            corpus,
            edit=edit,
            in_place=in_place,
            author=author,
            review=review,
            codes=codes,
            blind=blind,
            formant_ceiling=formant_ceiling,
            voice=voice,
            channel=channel,
            jobs=jobs,
        )
    ) as viewer:
        subject = repr((viewer.opened.roots, viewer.opened.overlays, edit, in_place))
        serve(viewer_app(viewer), port=port, browser=browser, ready=announce, subject=subject)
        return viewer.open_recordings.unsaved()
