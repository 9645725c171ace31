import shutil

import tierwork


def test_a_broken_configuration_of_the_emudb_copy_is_found(miniatures, tmp_path):
    corpus = shutil.copytree(miniatures["taxi"], tmp_path / "taxi")
    (configuration,) = corpus.rglob("*_DBconfig.json")
    configuration.write_bytes(configuration.read_bytes()[:200])
    assert [f.path for f in tierwork.open(corpus).check().findings if f.severity != "note"] == [str(configuration)]
