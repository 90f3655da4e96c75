import huggingface_hub
import pytest
from huggingface_hub import constants
from huggingface_hub.errors import DryRunError

from graphwright.models import hub


def file_of(size, cached):
    return huggingface_hub.DryRunFileInfo("commit", size, "name", "path", is_cached=cached, will_download=not cached)


@pytest.mark.parametrize(
    ("planned", "said"),
    [
        ([file_of(4_000_000_000, False), file_of(2_170_000_000, False)], ["Downloading a/b, once: 6.2 GB."]),
        ([file_of(4_000_000_000, True), file_of(23_500_000, False)], ["Downloading a/b, once: 24 MB."]),
        ([file_of(4_000_000_000, True)], []),
        (DryRunError("there is no network"), []),
    ],
)
def test_a_download_is_announced_with_what_is_left_of_it(monkeypatch, tmp_path, empty_cache, planned, said):
    events = []

    def snapshot_download(model, *, dry_run=False, **_):
        if not dry_run:
            events.append("downloaded")
            return tmp_path
        if isinstance(planned, Exception):
            raise planned
        return planned

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    monkeypatch.setattr(hub, "note", events.append)
    assert hub.fetch("a/b") == hub.fetch("a/b") == tmp_path
    assert events == [*said, "downloaded"]


def test_a_time_out_of_decades_is_cut_to_one_that_sockets_take(monkeypatch, tmp_path, empty_cache):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: tmp_path)
    hub.fetch("a/b")
    assert constants.HF_HUB_ETAG_TIMEOUT == 86_400
