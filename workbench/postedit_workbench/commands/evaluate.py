from typing import Annotated

import typer

from postedit import wire
from postedit_workbench import session

app = typer.Typer(help="Score the models as they are served.")


@app.command()
def mt(
    data: session.Data,
    sets: Annotated[
        list[str] | None,
        typer.Option("--set", help="A set of DATA/parallel/eval, or salesforce. Repeat it for more."),
    ] = None,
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
def qe(
    data: session.Data,
    split: Annotated[str, typer.Option(help="dev or test20.")] = "dev",
    url: session.Url = None,
) -> None:
    """Pearson and MCC on both English-German label sets of DATA/mlqe-pe."""
    from postedit_workbench.evaluation import qe

    with session.connect(url) as client:
        for name, figures in qe.evaluate(client, data, split).items():
            _show(f"{name} {split}", figures)


def _show(title: str, figures: dict[str, str]) -> None:
    session.results.print(title, style="bold")
    for name, value in figures.items():
        session.results.print(f"  {name:<34}{value}")
