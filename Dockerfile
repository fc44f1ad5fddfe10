# One image for the API and the workers, built from the lock file.
FROM python:3.11-slim AS build
WORKDIR /opt/source
RUN python -m venv /opt/uv && /opt/uv/bin/pip install "uv>=0.14"
ENV UV_PROJECT_ENVIRONMENT=/opt/autok UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1 UV_SYSTEM_CERTS=1
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-install-project
COPY README.md LICENSE ./
COPY src src
COPY service service
COPY worker worker
RUN /opt/uv/bin/uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 autok && chmod 755 /home/autok
COPY --from=build /opt/autok /opt/autok
COPY docker-entrypoint.sh /opt/entrypoint/autok
ENV PATH=/opt/entrypoint:/opt/autok/bin:$PATH PYTHONUNBUFFERED=1
# The kernels, matplotlib's list of fonts and the text model are cached here, for every user to read.
ENV XDG_CACHE_HOME=/opt/cache NUMBA_CACHE_DIR=/opt/cache/numba MPLCONFIGDIR=/opt/cache/matplotlib
# On another kind of processor, a worker compiles again as it starts.
RUN python -c "from autok.warmup import warm_up; warm_up(); import matplotlib.font_manager"
RUN python -c "from autok.text.embedder import load_embedder; load_embedder()" && chmod -R a+rX /opt/cache
# A container writes only to /tmp. The entry point links what is cached above into these folders.
ENV XDG_CACHE_HOME=/tmp/cache NUMBA_CACHE_DIR=/tmp/cache/numba MPLCONFIGDIR=/tmp/cache/matplotlib
USER 10001
WORKDIR /home/autok
EXPOSE 8000
ENTRYPOINT ["autok"]
# Starts only with AUTOK_API_KEYS set, or with --allow-open-access added.
CMD ["api", "--host", "0.0.0.0", "--port", "8000"]
