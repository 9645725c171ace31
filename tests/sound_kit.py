"""Audio fixtures, made without tierwork: SPHERE headers, and encoders for shorten and shortpack."""

import numpy as np

DIFF0, DIFF1, DIFF2, DIFF3, QUIT, BLOCKSIZE, BITSHIFT, QLPC, ZERO, VERBATIM = range(10)
POLYNOMIALS = {DIFF1: (1,), DIFF2: (2, -1), DIFF3: (3, -3, 1)}
WEIGHTS = (40, -14, 3)


def signal(frames=1000, channels=1, seed=0):
    """A tone with noise, below zero on average: that is where C's division differs from Python's."""
    rng = np.random.default_rng(seed)
    tone = 6000 * np.sin(np.arange(frames)[:, None] / (7 + np.arange(channels)))
    return (tone + rng.normal(-900, 300, (frames, channels))).astype("<i2")


def checksum(stored):
    return int(stored.astype(np.int64).sum()) % 65536


def sphere(body, *lines, size=1024, **fields):
    """A file of 16-bit mono at 8 kHz, unless `fields` say otherwise. None leaves a field out."""
    usual = {"channel_count": 1, "sample_count": len(body) // 2, "sample_rate": 8000, "sample_n_bytes": 2}
    fields = usual | {"sample_byte_format": "01", "sample_coding": "pcm"} | fields
    types = {
        name: {int: "i", float: "r", str: f"s{len(str(value))}"}.get(type(value)) for name, value in fields.items()
    }
    typed = [f"{name} -{kind} {fields[name]}".encode() for name, kind in types.items() if kind]
    return b"\n".join([b"NIST_1A", b"%7d" % size, *typed, *lines, b"end_head\n"]).ljust(size) + body


def shortened(samples, **options):
    """A SPHERE file of `samples` in shorten."""
    frames, channels = samples.shape
    fields = {"sample_count": frames, "channel_count": channels, "sample_checksum": checksum(samples)}
    return sphere(shorten(samples, **options), sample_coding="pcm,embedded-shorten-v2.00", **fields)


def unsigned(number, width):
    return "0" * (number >> width) + f"{1 << width | number & (1 << width) - 1:b}"


def signed(number, width):
    return unsigned(2 * number if number >= 0 else -2 * number - 1, width + 1)


def long(number):
    return unsigned(number.bit_length(), 2) + unsigned(number, number.bit_length())


def to_bytes(bits, unit=32):
    bits += "0" * (-len(bits) % unit)
    return int(bits, 2).to_bytes(len(bits) // 8)


def stream(bits, *, version=2, type=5, channels=1, block=256, order=0, means=4):
    """A shorten stream with these `bits` as its commands."""
    return b"ajkg" + bytes([version]) + to_bytes("".join(map(long, (type, channels, block, order, means, 0))) + bits)


def shorten(samples, *, version=2, type=5, block=256, means=4, **options):
    form = {"version": version, "block": block, "means": means}
    bits = shorten_bits(samples, **form, **options) + unsigned(QUIT, 2)
    return stream(bits, type=type, channels=samples.shape[1], order=3 * (QLPC in options.get("commands", ())), **form)


def shorten_bits(samples, *, version=2, block=256, means=4, shift=0, commands=(DIFF0, DIFF1, DIFF2, DIFF3), head=b""):
    """Encode (frames, channels), taking `commands` in turn. A block of zeros becomes ZERO."""
    channels, size, turn = samples.shape[1], block, 0
    bits = [unsigned(BITSHIFT, 2) + unsigned(shift, 2)] if shift else []
    if head:
        bits.insert(0, unsigned(VERBATIM, 2) + unsigned(len(head), 5) + "".join(unsigned(byte, 8) for byte in head))
    pasts, averages = [[0, 0, 0]] * channels, [[0] * means] * channels
    for first in range(0, len(samples), block):
        for channel, values in enumerate((samples[first : first + block] >> shift).T.tolist()):
            if len(values) != size:
                size = len(values)
                bits.append(unsigned(BLOCKSIZE, 2) + long(size))
            offset = _mean(averages[channel], version) >> (shift if version == 2 else 0) if means else 0
            command = commands[turn % len(commands)] if any(values) else ZERO
            past = [value - offset for value in pasts[channel]] if command == QLPC else pasts[channel]
            bits.append(unsigned(command, 2) + _block(command, past, values, offset, version))
            pasts[channel], turn = (past + values)[-3:], turn + 1
            if means:
                averages[channel] = [*averages[channel][1:], _mean(values, version) << (shift if version == 2 else 0)]
    return "".join(bits)


def _mean(values, version):
    return int((sum(values) + (len(values) // 2 if version == 2 else 0)) / len(values))


def _block(command, past, values, offset, version):
    if command == ZERO:
        return ""
    line = np.array(past + [value - offset * (command in (DIFF0, QLPC)) for value in values])
    weights = WEIGHTS if command == QLPC else POLYNOMIALS.get(command, ())
    guess = sum(weight * line[2 - lag : -1 - lag] for lag, weight in enumerate(weights))
    residuals = line[3:] - (guess + 32 * (version == 2) >> 5 if command == QLPC else guess)
    width = max(int(np.abs(residuals).mean()).bit_length() - 1, 0)
    model = unsigned(3, 2) + "".join(signed(weight, 5) for weight in weights) if command == QLPC else ""
    return unsigned(width, 3) + model + "".join(signed(residual, width) for residual in residuals.tolist())


def shortpack(samples, chunk=100):
    packed = b""
    for first in range(0, len(samples), chunk):
        values = samples[first : first + chunk].ravel().tolist()
        width = max(abs(value) % 32768 for value in values).bit_length()
        groups = (f"{(value < 0) << width | abs(value) % 32768:0{width + 1}b}" for value in values)
        packed += bytes([len(values), width]) + to_bytes("".join(groups), 16)
    return packed
