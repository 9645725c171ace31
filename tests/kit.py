"""Small files for tests, made without tierwork's own writers."""

import wave
from pathlib import Path

import numpy as np


def put(path, content, encoding="utf-8"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return path


def ramp(frames, offset=0):
    """Samples that tell where in the file they come from."""
    return ((np.arange(frames) + offset) % 30000).astype("<i2")


def wav(path, seconds=1.0, rate=8000, offset=0, channels=1):
    frames = round(seconds * rate)
    with wave.open(str(put(path, b"")), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(np.stack([ramp(frames, offset + 1000 * n) for n in range(channels)], axis=1).tobytes())
    return Path(path)


def sphere(path, seconds=1.0, rate=8000):
    frames = round(seconds * rate)
    fields = f"sample_count -i {frames}\nsample_rate -i {rate}\nchannel_count -i 1\nsample_n_bytes -i 2\n"
    header = f"NIST_1A\n   1024\n{fields}sample_byte_format -s2 01\nend_head\n"
    return put(path, header.encode().ljust(1024) + ramp(frames).tobytes())


def grid(path, tiers, end=1.0):
    """A short-form TextGrid. `tiers` maps names to (start, end, label) or (time, label) rows."""
    values = ['File type = "ooTextFile"', 'Object class = "TextGrid"', 0, end, "<exists>", len(tiers)]
    for name, items in tiers.items():
        values += ['"TextTier"' if items and len(items[0]) == 2 else '"IntervalTier"', f'"{name}"', 0, end, len(items)]
        for *times, label in items:
            values += [*times, '"{}"'.format(label.replace('"', '""'))]
    return put(path, "".join(f"{value}\n" for value in values))


def partitur(path, body, rate=8000):
    return put(path, f"LHD: Partitur 1.3\nSAM: {rate}\nLBD:\n{body}")


JA_NEIN = """\
ORT: 0 ja
ORT: 1 nein
KAN: 0 j|'a:
KAN: 1 n|'aI|n
SAP: 0 799 -1 <p:>
SAP: 800 799 0 j
SAP: 1600 1599 0 a:
SAP: 3200 799 1 n
SAP: 4000 1599 1 aI
SAP: 5600 799 1 n
SAP: 6400 1599 -1 <p:>
PRM: 4800 H*L
"""


def bits(folder, name="US10010001", body=JA_NEIN):
    """One recording of BITS-US, a second long, on a disc of its own."""
    for channel in range(3):
        wav(folder / f"DATA/{name}_{channel}.wav", offset=1000 * channel)
    return partitur(folder / f"ANNOT/SES{name[2:6]}/{name}.par", body)


def utf(path, sections):
    body = f'<bn_episode_trans program="news">\n{sections}</bn_episode_trans>\n'
    return put(path, f'<utf dtd_version="utf-1.0" audio_filename="x" language="Czech">\n{body}</utf>\n', "iso-8859-2")


def report(start, end, lines, speaker="Hlas Č"):
    span = f'startTime="{start}" endTime="{end}"'
    body = "".join(f"{line}\n" if line[0] in "<[{" else f" {line}\n" for line in lines)
    turn = f'<turn speaker="{speaker}" spkrtype="female" {span}>\n{body}</turn>\n'
    return f'<section type="report" {span}>\n{turn}</section>\n'


def gap(start, end, *sides):
    comments = "".join(f"<!--{side} signal interrupted -->\n" for side in sides)
    return f'<section type="nontrans" startTime="{start}" endTime="{end}">\n{comments}</section>\n'


def rows(tier):
    return [(item.start, item.end, item.label) for item in tier]


def codes(result):
    findings = result["findings"] if isinstance(result, dict) else result.findings
    return sorted(finding["code"] if isinstance(finding, dict) else finding.code for finding in findings)
