"""The training loop that every recipe shares: low-rank adapters, bf16 where it is fast, resumption."""

import random
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from rich.progress import track
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_BF16 = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
_CHECKPOINT_SECONDS = 60
_ALPHA = 2  # an adapter's update is _ALPHA * B @ A


def add_adapters(model: nn.Module, rank: int, layers: str) -> None:
    """Freezes `model`, and adapts the linear layers whose names match the pattern."""
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=_ALPHA * rank, target_modules=layers), model)


def batches[Example](
    examples: Sequence[Example], length: Callable[[Example], int], pieces: int, rng: random.Random
) -> list[list[Example]]:
    """One epoch in random order, each batch of similar lengths and about `pieces` long in all."""
    epoch: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda example: length(example) + rng.uniform(0, 2)):
        if epoch[-1] and (len(epoch[-1]) + 1) * length(example) > pieces:
            epoch.append([])
        epoch[-1].append(example)
    rng.shuffle(epoch)
    return epoch


def epochs[Example](
    examples: Sequence[Example], count: int, rehearsed: Sequence[Example], share: float, rng: random.Random
) -> list[list[Example]]:
    """Each has all the examples, and for each of them `share` of the rehearsed ones, which take turns."""
    turns = cycle(rng.sample(rehearsed, len(rehearsed)))
    return [[*examples, *islice(turns, round(share * len(examples)))] for _ in range(count)]


def padded(rows: Sequence[Sequence[int]], padding: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[padding] * (width - len(row))] for row in rows], device=DEVICE)


def autocast() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_BF16)


def fit(model: nn.Module, schedule: Sequence[Sequence[object]], rate: float, checkpoint: Path) -> None:
    """Minimises `model(batch)` over the schedule, going on from the checkpoint if there is one."""
    model.to(DEVICE).eval()  # no dropout: on a CPU it costs more time than it returns
    for module in model.modules():
        if _BF16 and type(module) is nn.Linear and not module.weight.requires_grad:
            module.to(torch.bfloat16)  # autocast would convert a frozen weight again at each use
    trained = _trained(model)
    optimizer = torch.optim.AdamW(trained.values(), lr=rate, betas=(0.9, 0.98), fused=True)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=DEVICE)
        model.load_state_dict(state["model"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        done = state["step"]
    saved, losses = time.monotonic(), []
    for step in track(range(done + 1, len(schedule) + 1), "Training"):
        share = step / (len(schedule) + 1)
        optimizer.param_groups[0]["lr"] = rate * min(share / 0.05, (1 - share) / 0.95)
        with autocast():
            loss = model(schedule[step - 1])
        loss.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        if time.monotonic() - saved > _CHECKPOINT_SECONDS or step == len(schedule):
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            partial = checkpoint.with_suffix(".partial")
            torch.save({"model": trained, "optimizer": optimizer.state_dict(), "step": step}, partial)
            partial.replace(checkpoint)
            print(f"step {step} of {len(schedule)}: loss {torch.stack(losses).mean():.4f}", flush=True)
            saved, losses = time.monotonic(), []


def save_adapter(tensors: dict[str, Tensor], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    narrow = {name: t.half() if t.is_floating_point() else t.int() for name, t in tensors.items()}
    save_file({name: tensor.detach().cpu().contiguous() for name, tensor in narrow.items()}, path)


def adapter_tensors(model: nn.Module) -> dict[str, Tensor]:
    """What was trained, named as `weights.merge` reads it: `LAYER.up @ LAYER.down` adds to `LAYER.weight`."""
    return {
        name.replace("lora_A.default.weight", "down").replace("lora_B.default.weight", "up"): (
            tensor * _ALPHA if "lora_B" in name else tensor
        )
        for name, tensor in _trained(model).items()
    }


def on_top_of(adapter: Path, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """One adapter for both: low-rank updates add up when they stand side by side, and other tensors are replaced."""
    joined = load_file(adapter)
    for name, tensor in tensors.items():
        axis = {"up": 1, "down": 0}.get(name.rpartition(".")[2]) if name in joined else None
        joined[name] = tensor if axis is None else torch.cat([joined[name].to(tensor), tensor], axis)
    return joined


def _trained(model: nn.Module) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}
