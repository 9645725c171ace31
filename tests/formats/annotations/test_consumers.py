"""Other programs, and the formats' own DTDs, judge what the writers of tiers and links make."""

import json
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from lxml import etree

from tierwork.formats import registry
from tierwork.formats.manifests.emudb_database import config_of, conform, merge_configs, write_config
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier

from .test_writers import annotations, read, real_files, write

pytestmark = pytest.mark.full

OTHERS = ["transcriber", "utf", "partitur"]


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def some_real(samples):
    return [each[0] for format in OTHERS for each in real_files(samples, format)[::3]]


def require_valid_utf(samples, annotation):
    data = write(annotation, "utf")[0]
    dtd = (samples / "utf/sctk/utf-1.2.dtd").read_bytes()
    done = subprocess.run([tool("onsgmls"), "-s"], input=dtd + data, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b""), data[:2000]


@settings(max_examples=60)
@given(annotation=annotations())
def test_any_utf_is_valid(samples, annotation):
    require_valid_utf(samples, annotation)


def test_real_files_become_valid_utf(samples):
    for annotation in some_real(samples):
        require_valid_utf(samples, annotation)


def utf_filt(samples, data, folder):
    (folder / "in.utf").write_bytes(data)
    shutil.copy(samples / "utf/sctk/utf-1.2.dtd", folder / "utf.dtd")
    options = ["-f", "STM", "-e", "utf.dtd", "-i", "in.utf", "-o", "out.stm", "-s", tool("onsgmls")]
    subprocess.run([tool("sctk"), "utf_filt", *options], cwd=folder, capture_output=True, check=True)
    return [line.split() for line in (folder / "out.stm").read_text("latin-1").splitlines() if line[:2] != ";;"]


def test_utf_filt_makes_the_same_stm_of_our_copy(samples, tmp_path):
    original = (samples / "utf/sctk/test.eng.utf").read_bytes()
    expected = utf_filt(samples, original, tmp_path)
    assert expected
    assert utf_filt(samples, write(read(original, "utf"), "utf")[0], tmp_path) == expected


def test_utf_filt_finds_the_speakers_times_and_words_of_another_format(samples, tmp_path):
    speakers = {"speaker": ("ann", "bo")}
    said = Tier("utterances", "interval", ("red kite", "it flies"), (0.0, 1.5), (1.5, 2.25), item_attrs=speakers)
    rows = utf_filt(samples, write(Annotation((said,)), "utf", name="take")[0], tmp_path)
    found = [(row[0], row[2], float(row[3]), float(row[4]), " ".join(row[6:])) for row in rows]
    assert found == [("take", "ann", 0.0, 1.5, "red kite"), ("take", "bo", 1.5, 2.25, "it flies")]


DTDS = {"transcriber": "trs/nzilbb/trans-14.dtd", "annotation-graph": "annotation-graph/agtk/ag.dtd"}


def require_valid_xml(samples, annotation, format):
    dtd = etree.DTD(str(samples / DTDS[format]))
    assert dtd.validate(etree.fromstring(write(annotation, format)[0])), dtd.error_log


@pytest.mark.parametrize("format", DTDS)
@settings(max_examples=80)
@given(annotation=annotations())
def test_any_xml_is_valid(samples, format, annotation):
    require_valid_xml(samples, annotation, format)


@pytest.mark.parametrize("format", DTDS)
def test_real_files_become_valid_xml(samples, format):
    for annotation in some_real(samples):
        require_valid_xml(samples, annotation, format)


def test_pympi_reads_the_tiers_and_links_of_another_format(tmp_path):
    words = Tier("words", "interval", ('"a"\t<b>', "grün\n&"), (0.0, 0.5), (0.5, 1.25), attrs={"speaker": "Ann"})
    take = Annotation((words, Tier("pos", "symbol", ("ADJ",))), (Relation(0, 1, "same", (1,), (0,)),))
    (tmp_path / "take.eaf").write_bytes(write(take, "elan")[0])
    eaf = pytest.importorskip("pympi").Eaf(str(tmp_path / "take.eaf"), suppress_version_warning=True)
    assert eaf.get_annotation_data_for_tier("words") == [(0, 500, '"a"\t<b>'), (500, 1250, "grün\n&")]
    assert eaf.get_annotation_data_for_tier("pos") == [(500, 1250, "ADJ", "grün\n&")]
    assert eaf.get_parameters_for_tier("words")["PARTICIPANT"] == "Ann"


def without_ids(bundle):
    levels = {level["name"]: level["items"] for level in bundle["levels"]}
    places = {item.pop("id"): (name, n) for name, items in levels.items() for n, item in enumerate(items)}
    return levels, {(places[link["fromID"]], places[link["toID"]]) for link in bundle["links"]}, bundle["sampleRate"]


def definitions(config):
    levels = {
        (d["name"], d["type"], *(a["name"] for a in d["attributeDefinitions"])) for d in config["levelDefinitions"]
    }
    return levels, {tuple(sorted(link.items())) for link in config["linkDefinitions"]}


def test_our_emudb_of_partitur_files_has_the_items_links_and_definitions_of_emurs(samples, reference):
    paths = sorted(samples.glob("bpf/emuR-ae/BPF_collection/*.par"))
    bundles = [write(registry.read_source(Source.open(path))[0], "emudb", name=path.stem)[0] for path in paths]
    config = merge_configs("aeBPF", map(config_of, bundles))
    theirs = sorted((reference / "aeBPF_emuDB").rglob("*_annot.json"))
    assert len(theirs) == 7
    for bundle, path in zip(bundles, theirs, strict=True):
        data, losses = conform(bundle, config)
        assert (without_ids(json.loads(data)), losses) == (without_ids(json.loads(path.read_bytes())), [])
    stated = json.loads((reference / "aeBPF_emuDB/aeBPF_DBconfig.json").read_bytes())
    assert definitions(json.loads(write_config(config))) == definitions(stated)
