"""What the served translation is compared with: plain T5, and the same adapter before it became int8."""

from postedit_ensemble.mt import prompts
from postedit_ensemble.text.typography import plain
from postedit_export.bases import T5
from postedit_export.t5_tokens import t5_tokenizer
from postedit_export.train import reference
from postedit_export.translators import adapter_file
from postedit_workbench.evaluation.mt import bleu


def evaluate(model: str, pairs: list[tuple[str, str]], beam: int, fp32: bool) -> dict[str, str]:
    base, ours = T5[model].fetch(), adapter_file(model, None)
    systems = {
        "plain, int8": (None, reference.search_int8),
        "adapter, int8": (ours, reference.search_int8),
        "adapter, fp32": (ours, reference.search_fp32),
    }
    figures = {}
    for name, (adapter, search) in systems.items():
        if adapter and not fp32:
            continue
        tokenizer = t5_tokenizer(base, extended=bool(adapter))
        sources = [tokenizer.encode(prompts.task("de") + (plain(s) if adapter else s)).ids for s, _ in pairs]
        targets = tokenizer.decode_batch(search(base, adapter, sources, beam))
        figures[name] = bleu(targets, [target for _, target in pairs])
    return figures
