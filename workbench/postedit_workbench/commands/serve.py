import contextlib
import threading
from functools import partial
from typing import Annotated

import typer

from postedit import Client
from postedit_ensemble.cuda.device import serving
from postedit_workbench import learned, marks, server, session

_SAMPLE = "The pump stopped at 4 a.m. in Austria. The night shift did not bat an eye."


def serve(
    mt_model: session.MtModels = None,
    adapters: session.Adapters = None,
    device: session.OnDevice = None,
    port: Annotated[int, typer.Option(envvar="POSTEDIT_PORT", min=0, max=65535, help="The workbench's.")] = 8080,
    host: Annotated[
        str, typer.Option(envvar="POSTEDIT_HOST", help="The workbench's address. Any but loopback needs an API key.")
    ] = server.HOST,
    api_key: Annotated[
        str | None, typer.Option(envvar="POSTEDIT_API_KEY", help="Guards the workbench's page and API.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(envvar="POSTEDIT_ALLOW_HOST", help="A name under which the workbench is reached. Repeatable."),
    ] = None,
    store: session.StoreFolder = None,
    triton_url: Annotated[
        str | None, typer.Option(envvar="POSTEDIT_TRITON_URL", help="Serve the workbench alone, on this Triton.")
    ] = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(envvar="POSTEDIT_PAIR", help="A language pair to offer, such as en-fr. Repeatable."),
    ] = None,
    http_port: Annotated[int, typer.Option(envvar="POSTEDIT_HTTP_PORT", min=0, max=65535)] = server.Ports.http,
    grpc_port: Annotated[int, typer.Option(envvar="POSTEDIT_GRPC_PORT", min=0, max=65535)] = server.Ports.grpc,
    metrics_port: Annotated[int, typer.Option(envvar="POSTEDIT_METRICS_PORT", min=0, max=65535)] = server.Ports.metrics,
) -> None:
    """Serve the workbench and Triton until Ctrl-C, building the models first if need be. Port 0 is any free one."""
    from postedit_ensemble import workspace
    from postedit_workbench.store import Store, default_folder
    from postedit_workbench.supervisor import Supervisor
    from postedit_workbench.web import app, guard

    if triton_url and (mt_model or adapters):
        raise typer.BadParameter("the server at --triton-url has its own models")
    access = guard.Access(host, api_key, tuple(allow_host or ()))
    ports = server.Ports(http_port, grpc_port, metrics_port)
    if not triton_url:
        workspace.sweep()  # a Triton that was left behind may hold the ports
        ports.claimed()  # before a build that takes minutes
    with (
        server.listen(port, host) as listener,
        contextlib.closing(Store(store or default_folder())) as documents,
    ):
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        workbench = f"  workbench  {address}\n  store      {documents.path}"
        try:
            if triton_url:
                with app.served(app.application(documents, triton_url, pair or ["en-de"], access), listener):
                    session.results.print(f"Serving the workbench. Ctrl-C stops it.\n{workbench}")
                    threading.Event().wait()
            installed = adapters or learned.current()
            models, ports = session.repository(mt_model, installed, device), ports.claimed()
            supervisor = Supervisor(models, ports, logs=documents.path.parent)
            if not adapters:
                supervisor.follow(installed, partial(session.repository, mt_model, device=device))
            pairs = sorted(folder.name for folder in models.glob("mt/1/*-*"))
            with app.served(app.application(documents, ports.grpc_url, pair or pairs, access), listener):
                supervisor.run(partial(_announce, pairs=pairs, device=serving(models), workbench=workbench))
        except KeyboardInterrupt:
            session.messages.print("Stopped.")


def export(
    mt_model: session.MtModels = None, adapters: session.Adapters = None, device: session.OnDevice = None
) -> None:
    """Download and export the models, and print the folder of the Triton model repository."""
    print(session.repository(mt_model, adapters, device))


def _announce(running: server.Server, pairs: list[str], device: str, workbench: str) -> None:
    show = session.results.print
    if "en-de" in pairs:
        with Client(running.grpc_url) as client:
            for segment in client.translate(_SAMPLE).segments:
                show("\n", marks.report("", segment, bool(session.results.color_system)), sep="")
    show(f"\nServing {', '.join(pairs)}. Ctrl-C stops it.", style="bold")
    show(f"  device     {device}")
    show(f"{workbench}\n  gRPC       {running.grpc_url}\n  HTTP       {running.http_url}")
    show(f"  metrics    http://{server.HOST}:{running.ports.metrics}/metrics\n  log        {running.log}")
