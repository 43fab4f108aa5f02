PYTHON ?= python3
BIN := .venv/bin
# requirements.txt pins every version; each target installs only what it needs.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.txt
PIPELINES := en_core_web_sm en_core_web_md de_core_news_md

.PHONY: demo test lint install dev studio label-studio-ml neural pipelines

demo: install studio
	@exec $(BIN)/e2l-studio demo --label-studio .venv-studio/bin/label-studio \
	  $(if $(STUDIO_PORT),--studio-port $(STUDIO_PORT)) $(if $(PORT),--port $(PORT))

test: dev studio label-studio-ml neural pipelines
	$(BIN)/pytest

lint: dev neural
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed
dev: .venv/installed-dev
neural: .venv/installed-neural
studio: .venv-studio/installed
label-studio-ml: .venv/installed-label-studio-ml

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt uv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[dev]"
	$(INSTALL) --no-deps anchor-exp==0.0.2.0 # the oracle for Anchors
	@touch $@

# UV_TORCH_BACKEND=cpu chooses torch's much smaller build without CUDA.
.venv/installed-neural: .venv/installed
	$(INSTALL) --editable ".[neural]"
	@touch $@

# Fetches what it can: a test whose pipeline is missing is skipped, and says how to get it.
pipelines: install
	@for name in $(PIPELINES); do \
	  $(BIN)/pip show --quiet $$name 2>/dev/null || $(BIN)/python -m spacy download $$name >/dev/null 2>&1 \
	    || echo "Could not download the spaCy pipeline $$name."; \
	done

# Its pins of Flask 1.1 are left out. redis and rq are needed but not declared.
.venv/installed-label-studio-ml: .venv/installed
	$(INSTALL) --no-deps label-studio-ml==1.0.9
	$(INSTALL) redis rq attrs colorama label-studio-tools
	@touch $@

# Label Studio pins libraries of its own, so it gets an environment of its own. Some of them have no
# build for Python 3.15, so uv finds or fetches the version that .python-version names.
.venv-studio/installed: .python-version label-studio-overrides.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear .venv-studio
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-studio/bin/python \
	  --override label-studio-overrides.txt label-studio==1.23.2
	@touch $@

label_config.xml: $(wildcard ml_backend/views/screens/*.xml ml_backend/views/screens/*.css) | install
	$(BIN)/python -c 'from ml_backend.views import screens; print(screens.render("record.xml"), end="")' > $@
