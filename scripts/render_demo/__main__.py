"""Render the demo's corpora into src/tierwork/miniatures/data. Needs the dependency group `render`."""

from pathlib import Path

import bits
import interview
import stories
import taxi
import voa
from package import Package

DATA = Path(__file__).resolve().parents[2] / "src" / "tierwork" / "miniatures" / "data"

package = Package()
for corpus in (bits, voa, taxi, stories, interview):
    corpus.render(package)
package.write(DATA)
for path in sorted(DATA.iterdir()):
    print(f"{path.name}: {path.stat().st_size:,} bytes")
