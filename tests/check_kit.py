"""Ways to damage a corpus. Its files are links to the clean ones, so each is replaced and never written to."""

import re

import numpy as np
from kit import grid, put


def found(root, pattern):
    paths = sorted(root.rglob(pattern))
    assert paths, f"no file fits {pattern}"
    return paths


def change(pattern, how):
    def damage(root):
        for path in found(root, pattern):
            before = path.read_bytes()
            after = how(before)
            assert after != before, f"{path.name} is unchanged"
            path.unlink()
            path.write_bytes(after)

    return damage


def edit(pattern, old, new, count=1):
    """Replace a regular expression. Text stands for its UTF-8."""
    old, new = (text.encode() if isinstance(text, str) else text for text in (old, new))
    return change(pattern, lambda data: re.sub(old, new, data, count=count, flags=re.DOTALL))


def remove(*patterns):
    return lambda root: [path.unlink() for pattern in patterns for path in found(root, pattern)]


def rename(pattern, to):
    """`to` counts from the file's own folder."""
    return lambda root: [path.rename(path.parent / to) for path in found(root, pattern)]


def copy(pattern, to):
    return lambda root: [put(path.parent / to, path.read_bytes()) for path in found(root, pattern)]


def overwrite(pattern, source):
    return lambda root: change(pattern, lambda _: found(root, source)[0].read_bytes())(root)


def both(*damages):
    return lambda root: [damage(root) for damage in damages]


def audio(pattern, how):
    """Change 16-bit samples, and keep the header true to their number."""

    def apply(data):
        is_sphere = data.startswith(b"NIST")
        size = 1024 if is_sphere else data.index(b"data") + 8
        head, old = data[:size], np.frombuffer(data[size:], "<i2")
        new = np.clip(how(old.astype(float)), -32768, 32767).round().astype("<i2").tobytes()
        if is_sphere:
            head = re.sub(rb"sample_checksum.*\n", b"", head).rstrip(b" \0")
            return re.sub(rb"(sample_count -i )\d+", rb"\g<1>%d" % (len(new) // 2), head).ljust(1024) + new
        sizes = [(number).to_bytes(4, "little") for number in (size - 8 + len(new), len(new))]
        return head[:4] + sizes[0] + head[8:-4] + sizes[1] + new

    return change(pattern, apply)


def replaced(first, last, by):
    return lambda x: np.concatenate([x[:first], np.broadcast_to(by, last - first), x[last:]])


def noise(x):
    return x / 4 + np.random.default_rng(1).normal(0, 2500, len(x))


def speech(seconds=1.0, rate=8000, seed=0):
    """Noise that is loud in its middle three fifths."""
    frames = round(seconds * rate)
    loud = np.abs(np.linspace(-1, 1, frames)) < 0.6
    return np.random.default_rng(seed).normal(0, 1, frames) * np.where(loud, 0.1, 0.001)


def sound(name, signal, rate=8000, subtype="PCM_16"):
    def write(root):
        import soundfile

        (root / name).unlink(missing_ok=True)
        whole = subtype == "PCM_16"  # libsndfile rounds floats differently for WAV and FLAC.
        soundfile.write(root / name, (signal * 32767).astype("int16") if whole else signal, rate, subtype)

    return write


WORDS = [(0, 0.2, ""), (0.2, 0.5, "red"), (0.5, 0.8, "kite"), (0.8, 1, "")]
PHONES = [(0, 0.2, ""), (0.2, 0.3, "r"), (0.3, 0.5, "ed"), (0.5, 0.6, "k"), (0.6, 0.8, "ait"), (0.8, 1, "")]


def labels(name="3.TextGrid", end=1.0, **tiers):
    def write(root):
        (root / name).unlink(missing_ok=True)
        grid(root / name, {k: v for k, v in {"words": WORDS, "phones": PHONES, **tiers}.items() if v is not None}, end)

    return write
