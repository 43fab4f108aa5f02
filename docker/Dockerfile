FROM python:3.14.8-slim-trixie

# With NEURAL=true the image also has torch and transformers, for the classifiers bert and glove
# and the tagger transformer. The default tagger needs neither.
ARG NEURAL=false
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

WORKDIR /src
COPY pyproject.toml requirements.txt README.md label_config.xml ./
COPY examples examples
COPY e2l e2l
COPY ml_backend ml_backend
RUN if [ "$NEURAL" = true ]; then \
      pip install --no-cache-dir --constraint requirements.txt --extra-index-url "$TORCH_INDEX" ".[neural]" \
      && python -m spacy download en_core_web_sm && python -m spacy download en_core_web_md; \
    else \
      pip install --no-cache-dir --constraint requirements.txt .; \
    fi

RUN useradd --uid 10001 --create-home e2l && install -d -o e2l -m 700 /data
USER e2l
WORKDIR /home/e2l
ENV MODEL_DIR=/data HF_HOME=/data/models
VOLUME /data
EXPOSE 9090

HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["e2l-studio", "status", "--backend", "http://127.0.0.1:9090"]
CMD ["e2l-studio", "serve", "--host", "0.0.0.0"]
