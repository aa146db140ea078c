# The Python package, assembled in $(BUILD)/python as a wheel holds it. See docs/python.md.

PACKAGE := $(BUILD)/python/latforge
VENV := $(BUILD)/venv
PYTHON_SOURCES := $(wildcard python/latforge/*.py python/latforge/*/*.py python/latforge/*.pyi) python/latforge/py.typed

.PHONY: python python-tests python-lint python-format

python: $(PYTHON_SOURCES:python/latforge/%=$(PACKAGE)/%) $(PACKAGE)/_abi.py $(PACKAGE)/lib/liblatforge.so

$(PACKAGE)/_abi.py: python/write_abi.py $(wildcard include/latforge/*.h)
	@mkdir -p $(@D)
	@echo "ABI $@"
	@"$$PYTHON" python/write_abi.py include >$@

$(PACKAGE)/lib/liblatforge.so: $(VERSIONED)
	@mkdir -p $(@D) && rm -f $@ && cp $< $@

$(PACKAGE)/%: python/latforge/%
	@mkdir -p $(@D) && cp $< $@

python-tests:
	@if scripts/packages.sh install python && \
		scripts/venv.sh $(VENV) pycparser numpy pytest $(if $(filter-out 0,$(MPI)),mpi4py); \
	then $(MAKE) python PYTHON=$(VENV)/bin/python; \
	else rm -rf $(PACKAGE); echo "The tests of the Python package will be skipped."; fi

python-lint:
	@scripts/packages.sh install python
	@scripts/venv.sh $(VENV) numpy ruff mypy
	@echo "ruff, mypy"
	@$(VENV)/bin/ruff format --quiet --diff
	@$(VENV)/bin/ruff check --quiet
	@$(VENV)/bin/mypy --cache-dir $(BUILD)/mypy --no-error-summary

python-format:
	@scripts/venv.sh $(VENV) ruff
	$(VENV)/bin/ruff format
