"""The encoder's download, from a hub on loopback that offers Xet as the real one does."""

import hashlib
import json
from itertools import repeat
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download, hf_api

from rncrf.errors import UnavailableError
from rncrf.model.encoders.source import cached_folder, locate
from tests.rncrf.loopback import serving
from tests.rncrf.model.conftest import tiny_bert

__all__ = ["tiny_bert"]

NAME, COMMIT = "owner/tiny", "c" * 40
LISTING = f"api/models/{NAME}"
WEIGHTS = f"{NAME}/resolve/main/model.safetensors"
XET_TOKEN = f"{LISTING}/xet-read-token/{COMMIT}"


@pytest.fixture
def hub(tiny_bert, tmp_path, monkeypatch):
    files = {f"{NAME}/resolve/main/{path.name}": path.read_bytes() for path in tiny_bert.iterdir()}
    with serving(files) as host:
        for path, body in files.items():
            host.headers[path] = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(body).hexdigest()}
        host.headers[WEIGHTS] |= {
            "X-Xet-Hash": "d" * 64,
            "X-Xet-Refresh-Route": f"{host.url}/{XET_TOKEN}",
        }
        siblings = [{"rfilename": path.name} for path in tiny_bert.iterdir()]
        host.files[LISTING] = json.dumps({"id": NAME, "siblings": siblings}).encode()
        host.faults[XET_TOKEN] = repeat(403)
        # The library reads its environment once, when it is imported.
        for name, value in {
            "ENDPOINT": host.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": host.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_ETAG_TIMEOUT": 10,
            "HF_HUB_DOWNLOAD_TIMEOUT": 10,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(hf_api.api, "endpoint", host.url)
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
        yield host


@pytest.mark.parametrize("faults", [[], ["drop", "drop"]])
def test_it_comes_once_with_progress_and_without_xet(hub, faults):
    hub.faults[WEIGHTS], shares = faults, []
    found = locate(NAME, progress=lambda stage, share: shares.append(share))
    assert (found.folder / "model.safetensors").read_bytes() == hub.files[WEIGHTS]
    assert (found.revision, shares[-1]) == (COMMIT, 1)
    assert XET_TOKEN not in hub.asked
    assert not constants.HF_HUB_DISABLE_XET

    hub.asked.clear()
    assert (locate(NAME), hub.asked) == (found, [])


@pytest.mark.parametrize("fault", [403, 503, "drop", "hang"])
@pytest.mark.parametrize("request_", ["listing", "head", "body"])
def test_a_hub_that_keeps_failing_makes_it_unavailable(hub, monkeypatch, request_, fault):
    hub.takes_ranges = False
    hub.faults[LISTING if request_ == "listing" else WEIGHTS] = repeat(fault)
    if request_ == "head":
        hub.head_faults[WEIGHTS] = repeat(fault)
    with monkeypatch.context() as impatient:
        if fault == "hang":
            impatient.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.3)
            impatient.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.1)
        with pytest.raises(UnavailableError, match="cannot be downloaded"):
            locate(NAME)
    assert cached_folder(NAME) is None

    hub.faults.clear()
    hub.head_faults.clear()
    assert locate(NAME).revision == COMMIT


@pytest.mark.parametrize("page", [b"<html>Sign in to the wifi</html>", b"[]", b"{}"])
def test_a_page_that_is_not_the_hubs_makes_it_unavailable(hub, page):
    hub.files[LISTING] = page
    with pytest.raises(UnavailableError, match="cannot be downloaded"):
        locate(NAME)


def test_a_gated_model_is_not_called_misspelt(hub):
    hub.head_faults[WEIGHTS] = repeat((401, "GatedRepo"))
    with pytest.raises(UnavailableError, match=r"is gated.*HF_TOKEN"):
        locate(NAME)


def test_the_listing_is_given_as_long_as_the_hubs_own_setting_says(hub, monkeypatch):
    asking, timeouts = hf_api.model_info, []

    def model_info(name, **options):
        timeouts.append(options["timeout"])
        return asking(name, **options)

    monkeypatch.setattr("huggingface_hub.model_info", model_info)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 45)
    assert (locate(NAME).revision, timeouts) == (COMMIT, [45])
