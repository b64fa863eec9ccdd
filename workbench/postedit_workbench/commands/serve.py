from typing import Annotated

import typer

from postedit import Client
from postedit_workbench import marks, server, session

_SAMPLE = "The pump stopped at 4 a.m. in Austria. The night shift did not bat an eye."


def serve(
    mt_model: session.MtModels = None,
    adapters: session.Adapters = None,
    http_port: Annotated[int, typer.Option(envvar="POSTEDIT_HTTP_PORT", min=0, max=65535)] = server.Ports.http,
    grpc_port: Annotated[int, typer.Option(envvar="POSTEDIT_GRPC_PORT", min=0, max=65535)] = server.Ports.grpc,
    metrics_port: Annotated[int, typer.Option(envvar="POSTEDIT_METRICS_PORT", min=0, max=65535)] = server.Ports.metrics,
) -> None:
    """Serve on loopback until Ctrl-C, building the models first if need be. Port 0 is any free one."""
    ports = server.Ports(http_port, grpc_port, metrics_port)
    ports.claimed()  # before a build that takes minutes
    models = session.repository(mt_model, adapters)
    pairs = sorted(folder.name for folder in models.glob("mt/1/*-*"))
    session.messages.print("Starting Triton…")
    with server.serve(models, ports) as running:
        show = session.results.print
        if "en-de" in pairs:
            with Client(running.grpc_url) as client:
                for segment in client.translate(_SAMPLE).segments:
                    show("\n", marks.report("", segment, bool(session.results.color_system)), sep="")
        show(f"\nServing {', '.join(pairs)}. Ctrl-C stops it.", style="bold")
        show(f"  gRPC     {running.grpc_url}\n  HTTP     {running.http_url}")
        show(f"  metrics  http://{server.HOST}:{running.ports.metrics}/metrics\n  log      {running.log}")
        try:
            running.process.wait()
        except KeyboardInterrupt:
            session.messages.print("Stopping…")
            return
        raise running.failure()


def export(mt_model: session.MtModels = None, adapters: session.Adapters = None) -> None:
    """Download and export the models, and print the folder of the Triton model repository."""
    print(session.repository(mt_model, adapters))
