"""Small seeded models, and sentences of our own."""

import io
import itertools
import json
import random

import numpy as np
import sentencepiece
import torch
from safetensors.numpy import save_file
from transformers import (
    MarianConfig,
    MarianMTModel,
    T5Config,
    T5ForConditionalGeneration,
    XLMRobertaConfig,
    XLMRobertaForMaskedLM,
)

from postedit_export.graphs.xlmr import SUGGESTION_HEADS

_WHO = ["The new manager", "Our neighbour", "A tired student", "The city council", "Nobody in the office", "She"]
_DID = ["repaired", "forgot to mention", "will soon replace", "has never liked", "carefully described", "sold"]
_WHAT = ["the old bridge", "a broken window", "these reports", "the heating in the school", "37 wooden chairs"]
_HOW = [
    ".",
    " last week.",
    ", although the weather was terrible.",
    " because there was no money left for anything else.",
]


def sentences(count):
    every = [f"{who} {did} {what}{how}" for who, did, what, how in itertools.product(_WHO, _DID, _WHAT, _HOW)]
    return random.Random(0).sample(every, count)


def t5(folder, loudness=1):
    """`loudness` multiplies all that is added to the residual stream."""
    torch.manual_seed(0)
    config = T5Config(vocab_size=90, d_model=128, d_ff=256, num_layers=2, num_heads=2, decoder_start_token_id=0)
    model = T5ForConditionalGeneration(config)
    for name, parameter in model.named_parameters():
        if "relative_attention_bias" in name or "layer_norm" in name:
            parameter.data += torch.randn_like(parameter) * (0.2 if "layer_norm" in name else 2)
        if name.endswith((".o.weight", ".wo.weight")):
            parameter.data *= loudness
    model.save_pretrained(folder)
    return folder


def dual_adapter(path):
    """Makes a dual encoder of `t5`, with only some of its tokens in the output layer."""
    return _adapter(path, marks=(6, 128), gates=(2, 128), nearness=(2, 2, 9))


def xlmr(folder):
    """With an adapter of the heads of QE and suggestion. It has the real width, whose outlying channels are damped."""
    torch.manual_seed(0)
    sizes = {"vocab_size": 90, "num_hidden_layers": 2, "intermediate_size": 128, "max_position_embeddings": 514}
    model = XLMRobertaForMaskedLM(XLMRobertaConfig(initializer_range=0.04, **sizes))
    _unsettle(model)
    model.save_pretrained(folder)
    heads = {"heads.weight": (4, 768), "heads.bias": (4,)} | dict.fromkeys(SUGGESTION_HEADS, (1,))
    return folder, _adapter(folder / "adapter.safetensors", **heads)


def marian(folder, activation="swish"):
    """In the files that OPUS-MT publishes, for a pair en-nl."""
    torch.manual_seed(0)
    folder.mkdir(parents=True)
    proto = io.BytesIO()
    text = [*sentences(300), "X0123456789 \"'?!abcdefghijklmnopqrstuvwxyz"]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text), model_writer=proto, vocab_size=90, character_coverage=1, minloglevel=2
    )
    spm = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
    pieces = ["</s>", "<unk>", *sorted(spm.id_to_piece(i) for i in range(3, len(spm))), "<pad>"]
    for side in ("source", "target"):
        (folder / f"{side}.spm").write_bytes(proto.getvalue())
    (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate(pieces)}), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text('{"source_lang": "en", "target_lang": "nl"}', encoding="utf-8")
    sides = {"layers": 2, "attention_heads": 2, "ffn_dim": 192}
    config = MarianConfig(
        vocab_size=len(pieces),
        d_model=128,
        activation_function=activation,
        scale_embedding=True,
        init_std=0.08,
        eos_token_id=0,
        forced_eos_token_id=None,
        pad_token_id=len(pieces) - 1,
        decoder_start_token_id=len(pieces) - 1,
        **{f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in sides.items()},
    )
    model = MarianMTModel(config)
    _unsettle(model)
    model.save_pretrained(folder)
    return folder


def _unsettle(model):
    for name, tensor in model.state_dict().items():
        if name.endswith("bias") or "layer_norm" in name or "LayerNorm" in name:
            tensor += torch.randn_like(tensor) * 0.1


def _adapter(path, **shapes):
    rng = np.random.default_rng(0)
    tensors = {name: rng.normal(size=shape).astype(np.float16) for name, shape in shapes.items()}
    save_file(tensors | {"shortlist": np.arange(1, 60, dtype=np.int32)}, path)
    return path
