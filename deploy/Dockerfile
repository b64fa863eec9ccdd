# One image for a replica of Triton and for the workbench. Build it from the root of the clone:
#   docker build -f deploy/Dockerfile -t postedit:0.1.0 .
# The build downloads and exports the models, so a container needs no network.
FROM nvcr.io/nvidia/tritonserver:26.12-py3 AS base

# Triton's Python stub finds its environment through PATH.
ENV PATH=/opt/postedit/bin:$PATH

FROM base AS build
ARG EXPORT_OPTIONS=""
WORKDIR /source
COPY . .
# hadolint ignore=DL3008,SC2086
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/* \
    && /usr/bin/python3 -m venv /opt/postedit \
    && pip install --no-cache-dir --constraint requirements.lock ".[server]" \
    && built=$(postedit export $EXPORT_OPTIONS) && mv "$built" /models

FROM base
COPY --from=build /opt/postedit /opt/postedit
COPY --from=build /models /models
RUN install -d -o 10001 -g 10001 /data
ENV HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/numba \
    POSTEDIT_STORE=/data
USER 10001:10001
EXPOSE 8000 8001 8002 8080
ENTRYPOINT []
CMD ["python", "-m", "postedit_workbench.replica", "tritonserver", "--model-repository=/models", "--disable-auto-complete-config"]
