from typing import Annotated, Literal

import typer

from postedit import YELLOW, wire
from postedit_workbench import session

app = typer.Typer(help="Score the models as they are served.")

Sets = Annotated[
    list[str] | None,
    typer.Option("--set", help="A set of DATA/parallel/eval, or salesforce. Repeat it for more."),
]
Split = Annotated[Literal["dev", "test"], typer.Option(help="Settings are chosen on dev.")]
Every = Annotated[int, typer.Option(min=1, help="Take every so-manyth item of a large set.")]


@app.command()
def mt(
    data: session.Data,
    sets: Sets = None,
    beam: session.Beam = wire.DEFAULT_BEAM,
    url: session.Url = None,
    mt_model: session.MtModels = None,
) -> None:
    """BLEU, and whether the text came through whole."""
    from postedit_export.corpora import parallel
    from postedit_workbench.evaluation import mt

    corpora = {name: parallel.read_evaluation(data, name) for name in sets or mt.TEST_SETS}
    with session.connect(url, mt_model) as client:
        for name, pairs in corpora.items():
            _show(name, mt.evaluate(client, pairs, beam))
        _show("formality", mt.formality(client, [pair for pairs in corpora.values() for pair in pairs], beam))


@app.command()
def baselines(
    data: session.Data,
    sets: Sets = None,
    beam: session.Beam = wire.DEFAULT_BEAM,
    mt_model: session.T5Model = "t5-base",
    fp32: Annotated[bool, typer.Option(help="Also run our adapter, in int8 and in torch, which is slow.")] = False,
) -> None:
    """BLEU of the bare search on whole lines, with plain T5. Needs the train extra."""
    from postedit_export.corpora import parallel
    from postedit_workbench.evaluation import baselines, mt

    for name in sets or mt.TEST_SETS:
        _show(name, baselines.evaluate(mt_model, parallel.read_evaluation(data, name), beam, fp32))


@app.command()
def qe(
    data: session.Data,
    split: Annotated[Literal["dev", "test20"], typer.Option(help="test20 also brings the MQM test.")] = "dev",
    url: session.Url = None,
) -> None:
    """Pearson, MCC and calibration on both label sets of DATA/mlqe-pe, and planted errors."""
    from postedit_workbench.evaluation import qe

    references = "newstest2013" if split == "dev" else "newstest2014"
    with session.connect(url) as client:
        for name, figures in qe.label_sets(client, data, split).items():
            _show(f"{name} {split}", figures)
        _show(f"errors planted in {references} that lower the score", qe.planted_errors(client, data, references))
        if split != "dev":
            _show("WMT23 MQM", qe.expert_spans(client, data, YELLOW))


@app.command()
def suggest(
    data: session.Data,
    untuned: Annotated[bool, typer.Option(help="Also score XLM-R as published. Needs the train extra.")] = False,
    url: session.Url = None,
) -> None:
    """IntelliCAT's Table 1 on DATA/mlqe-pe, and BLEU on DATA/wets."""
    from postedit_workbench.evaluation import suggest

    with session.connect(url) as client:
        table = suggest.Table(data, "dev")
        marks = {"gold marks": table.gold_marks(), "predicted marks": table.predicted_marks(client)}
        _show("untouched", {"": table.scores(table.drafts)})
        for name, spans in marks.items():
            _show(f"ours, {name}", table.evaluate(client, spans))
        _show("WeTS test1", suggest.wets_bleu(client, data))
    if untuned:
        with suggest.untuned_client(data) as client:
            for name, spans in marks.items():
                _show(f"untuned XLM-R, {name}", table.evaluate(client, spans))


@app.command()
def refine(data: session.Data, sets: Sets = None, url: session.Url = None) -> None:
    """Touch Editing's tables, on our drafts of newstest2014 and on DATA/post-edits/wmt-ape-it."""
    from postedit_workbench.evaluation import refine

    with session.connect(url) as client:
        for name in sets or ("newstest2014", refine.APE_SET):
            triplets = refine.triplets(client, data, name)
            _show(name, refine.Experiment(client, triplets).main())
            _show(f"{name}, every tenth sentence", refine.Experiment(client, triplets[::10]).rougher())


@app.command()
def context(data: session.Data, split: Split = "test", every: Every = 1, url: session.Url = None) -> None:
    """ContraPro and MT-GenEval from DATA/context, and everyday texts of our own."""
    from postedit_export.corpora import context as corpora
    from postedit_workbench.evaluation import context

    with session.connect(url) as client:
        _show("everyday texts", context.everyday(client, {"sentence-level": False, "default": True}))
        _show(f"MT-GenEval {split}", context.geneval(client, corpora.geneval(data, split)))
        _show(f"ContraPro {split}", context.contrapro(client, corpora.contrapro(data, split)[::every]))


@app.command()
def ape(data: session.Data, split: Split = "test", url: session.Url = None) -> None:
    """The HAN and APE paper's four cells, round trips, and post_edit on DATA/mlqe-pe."""
    from postedit_export.corpora import parallel
    from postedit_workbench.evaluation import ape

    news, originals, edits = ("newstest2015", "newstest2013", "dev") if split == "dev" else ape.TEST_SETS
    with session.connect(url) as client:
        _show(news, ape.four_cells(client, parallel.documents(data, "eval", news)))
        _show(f"round trips of {originals}", ape.round_trips(client, parallel.documents(data, "eval", originals, "de")))
        _show(f"post_edit on en-de-wmt20 {edits}", ape.with_sources(client, data, edits))


@app.command()
def align(
    data: session.Data, split: Split = "test", url: session.Url = None, mt_model: session.MtModels = None
) -> None:
    """The alignment error rate on DATA/alignment."""
    from postedit_export.corpora import alignments
    from postedit_workbench.evaluation import align

    with session.connect(url, mt_model) as client:
        _show(alignments.SETS[split][0], align.evaluate(client, alignments.read(data, split)))


@app.command()
def tags(
    data: session.Data,
    split: Split = "test",
    sample: Annotated[int | None, typer.Option(min=1, help="At most so many segments of each set.")] = None,
    url: session.Url = None,
) -> None:
    """Whether the tags of DATA/markup come through, and land on the right words."""
    from postedit_workbench.evaluation import tags

    with session.connect(url) as client:
        for name, figures in tags.evaluate(client, data, split, sample).items():
            _show(name, figures)


@app.command()
def glossary(
    data: session.Data,
    split: Split = "test",
    beam: session.Beam = wire.DEFAULT_BEAM,
    url: session.Url = None,
    mt_model: session.MtModels = None,
) -> None:
    """Terms from the references of 500 sentences of newstest2014, or of newstest2013. Needs the train extra."""
    from postedit_workbench.evaluation import glossary

    with session.connect(url, mt_model) as client:
        _show(glossary.SETS[split], glossary.evaluate(client, glossary.cases(data, split), beam))


@app.command()
def learn(data: session.Data, every: Every = 1, mt_model: session.T5Model = "t5-base") -> None:
    """Learns from 800 of DATA/post-edits/sap, and scores the other 200 and flores200. It installs nothing."""
    from postedit_workbench.commands.learn import show
    from postedit_workbench.evaluation import learn

    with learn.adapters(data, mt_model, show) as better:
        for name, adapters in (("after", better), ("before", None)):
            _show(name, learn.evaluate(mt_model, adapters, data, every))


def _show(title: str, figures: dict[str, str]) -> None:
    session.results.print(title, style="bold")
    for name, value in figures.items():
        session.results.print(f"  {name:<34}{value}")
