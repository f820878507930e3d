import pytest
import torch

from kgpop.models.int8 import Int8

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="no AVX2")


def error(layer, given, **options):
    with torch.inference_mode():
        exact = layer(given)
        with Int8(**options):
            return ((layer(given) - exact).norm() / exact.norm()).item()


@pytest.mark.parametrize("bias", [True, False])
def test_a_wide_layer_is_rounded_a_little_and_a_narrow_one_not_at_all(bias):
    torch.manual_seed(0)
    assert 0 < error(torch.nn.Linear(256, 320, bias), torch.randn(3, 7, 256)) < 0.02
    assert error(torch.nn.Linear(256, 32, bias), torch.randn(3, 7, 256)) == 0


def test_spreading_keeps_huge_inputs_from_drowning_the_others():
    torch.manual_seed(0)
    plain, spread, given = torch.nn.Linear(256, 256), torch.nn.Linear(256, 256), torch.randn(9, 256)
    given[:, :2] = torch.tensor([100, -100])
    plain.weight.data[:, :2] = spread.weight.data[:, :2] = 0
    assert error(spread, given, spread=True) < 0.7 * error(plain, given)


def test_a_row_gives_the_same_in_any_batch():
    torch.manual_seed(0)
    layer, given = torch.nn.Linear(256, 256), torch.randn(9, 256) * torch.arange(9)[:, None]
    with torch.inference_mode(), Int8():
        assert torch.allclose(layer(given)[:3], layer(given[:3]), atol=1e-6)


def test_no_sum_overflows_where_all_inputs_and_weights_are_at_their_largest():
    layer, given = torch.nn.Linear(256, 256, bias=False), torch.ones(2, 256)
    torch.nn.init.ones_(layer.weight)
    given[:, 0] = -1
    assert error(layer, given) < 0.001
