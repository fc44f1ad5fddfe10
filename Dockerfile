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
RUN useradd --create-home --uid 10001 autok
COPY --from=build /opt/autok /opt/autok
USER 10001
WORKDIR /home/autok
# numba needs a folder that it can write to. On another kind of processor, a worker compiles again as it starts.
ENV PATH=/opt/autok/bin:$PATH NUMBA_CACHE_DIR=/home/autok/kernels PYTHONUNBUFFERED=1
RUN python -c "from autok.warmup import warm_up; warm_up()"
# The text model goes into the user's cache, from where it loads with no network.
RUN python -c "from autok.text.embedder import load_embedder; load_embedder()"
EXPOSE 8000
# Starts only with AUTOK_API_KEYS set, or with --allow-open-access added.
CMD ["autok", "api", "--host", "0.0.0.0", "--port", "8000"]
