"""Listing and testing devices. tests/cuda has the tests that need one."""

import json
import os

import numpy as np
import pytest

import nucleate
from conftest import ROOT

STAND_IN = ROOT / "build/native/stand_ins"


def test_the_cpu_passes_its_selftest(cli):
    result = nucleate.selftest("cpu", 8)
    assert (result.device, result.failures) == ("cpu", [])
    assert (
        f"{result.checks} of {result.checks} checks passed"
        in cli("selftest", "--n-problems", 8).stdout
    )


def test_both_interfaces_list_the_same_devices(cli):
    listed = json.loads(cli("devices", "--json").stdout)
    assert [device["name"] for device in listed if device["usable"]] == nucleate.devices()
    assert "Stand-in" not in str(listed)
    assert all(device["description"] for device in listed)


def test_an_absent_gpu_is_an_error_and_not_the_last():
    with pytest.raises(RuntimeError, match="'cuda:99' is not available"):
        nucleate.KMedoids(1, metric="precomputed", device="cuda:99").fit(np.zeros((2, 2)))
    assert nucleate.KMeans(1).fit([[1.0]]).device_ == "cpu"


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "cuda:0x"])
def test_unknown_names_are_bad_input(name):
    with pytest.raises(ValueError, match="unknown device"):
        nucleate.KMeans(1, device=name).fit([[1.0]])


@pytest.mark.skipif(not STAND_IN.is_dir(), reason="the stand-in is not built")
@pytest.mark.parametrize("device", ["cuda", "ascend"])
def test_the_command_line_on_the_stand_ins(cli, device):
    env = os.environ | {"LD_LIBRARY_PATH": str(STAND_IN)}
    assert "cuda:0    usable    Stand-in, sm_90" in cli("devices", env=env).stdout
    assert (
        f"passed on {device}:0"
        in cli("selftest", "--device", device, "--n-problems", 2, env=env).stdout
    )
