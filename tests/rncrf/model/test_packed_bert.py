"""Our own forward pass, against the transformers library's."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM

from rncrf.model.encoders.linear import Int8Linear
from rncrf.model.encoders.packed_bert import PackedBert, can_be_packed
from rncrf.model.encoders.source import EncoderFiles
from rncrf.model.encoders.transformer import Transformer

CPU = torch.device("cpu")
LAYERS = (0, 2, 1)
WINDOWS = [[2, 9, 12, 3], [2, 10, 11, 3], [2, 3], [2, *range(5, 30), 3], [2, 9, 9, 3]] * 2
ON_X86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


@pytest.fixture(params=["bert", "roberta", "xlm-roberta", "camembert"])
def source(request, tmp_path):
    """As they are published: with a head, and its name before those of the weights."""
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        request.param, vocab_size=40, num_hidden_layers=3, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    model = AutoModelForMaskedLM.from_config(config)
    for name, weights in model.named_parameters():
        if "bias" in name or "LayerNorm" in name:
            weights.data += 0.2 * torch.randn_like(weights)
    model.save_pretrained(tmp_path)
    return EncoderFiles("tiny", tmp_path, "", on_hub=False)


@torch.inference_mode()
def test_packed_equals_transformers_padded_or_not(source):
    padded = Transformer(source, LAYERS, CPU)
    outputs = [padded.module(torch.tensor([w]), output_hidden_states=True) for w in WINDOWS]
    alone = torch.cat([torch.cat([o.hidden_states[i][0] for i in LAYERS], 1) for o in outputs])
    torch.testing.assert_close(padded(WINDOWS), alone)
    assert can_be_packed(source)
    errors = {torch.float32: 1e-5, torch.bfloat16: 0.03} | ({torch.int8: 0.05} if ON_X86 else {})
    for precision, error in errors.items():
        packed = PackedBert(source, LAYERS, CPU, precision, WINDOWS[:4])
        assert (packed(WINDOWS) - alone).norm() < error * alone.norm()


@pytest.mark.skipif(not ON_X86, reason="int8 is used only on x86 processors")
def test_int8_withstands_outlying_dimensions_and_keeps_rows_apart():
    generator = torch.Generator().manual_seed(0)
    values = torch.randn(200, 256, generator=generator)
    weight = torch.randn(64, 256, generator=generator)
    values[:, 7] = 300 + 40 * values[:, 7]
    weight[:, 7] /= 40
    exact = values @ weight.T + 1
    linear = Int8Linear(weight, torch.ones(64))
    linear(values[100:])
    assert (linear(values) - exact).norm() < 0.02 * (exact - exact.mean(0)).norm()
    assert torch.equal(linear(values[:3]), linear(values)[:3])
