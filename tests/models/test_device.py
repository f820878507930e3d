import pytest
import torch

from kgpop.errors import InputError
from kgpop.models import device
from kgpop.models.device import Device
from support import DEVICES


@pytest.mark.parametrize("name", DEVICES)
@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_chosen_arithmetic_gives_the_same_device_again(name, precision):
    chosen = Device.choose(name, precision)
    assert chosen.name == name and chosen.arithmetic != "auto" and Device.choose(name, chosen.arithmetic) == chosen


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU is there")
def test_a_gpu_that_is_listed_but_cannot_compute_is_passed_over(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(device, "_gpu_problem", device._gpu_problem.__wrapped__)
    assert Device.choose("auto").name == "cpu"
    with pytest.raises(InputError, match="cannot use the GPU"):
        Device.choose("cuda")
