PREFIX ?= /usr/local
PLYTREE := target/release/plytree
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
DIST := plytree-$(VERSION)-$(shell uname -m)-linux
# The tests use plytree as it is installed, here.
STAGE := $(CURDIR)/target/stage
VENV := target/venv/bin
# Runs a command against the cached RocksDB, which the script obtains on first use.
WITH_ROCKSDB := settings=$$(storage/rocksdb.sh) && eval "$$settings" &&
CARGO := $(WITH_ROCKSDB) cargo
RELEASE = $(CARGO) build --locked --release --package plytree --package plytree-cabi
# What `bench` and `semver` compare with: a release in tests/release, or any commit. The benchmark's
# targets are gains over the first release.
AGAINST := 0.1.0
semver: AGAINST := 0.2.0
.DEFAULT_GOAL := build
REPEATS := 3
SECONDS := 600
NO_BASELINES := $(if $(filter no,$(BASELINES)),--no-baselines)

# Installs what is built in the folder $(1), for the prefix $(2), under $(3).
define install_from
install -D -m 755 $(1)/plytree "$(3)$(2)/bin/plytree"
install -D -m 755 $(1)/libplytree.so "$(3)$(2)/lib/libplytree.so.$(VERSION)"
ln -sf libplytree.so.$(VERSION) "$(3)$(2)/lib/libplytree.so.0"
ln -sf libplytree.so.0 "$(3)$(2)/lib/libplytree.so"
install -D -m 644 cabi/include/plytree.h "$(3)$(2)/include/plytree.h"
mkdir -p "$(3)$(2)/lib/pkgconfig"
{ echo "prefix=$(2)" | sed 's/ /\\ /g'; sed 's/@VERSION@/$(VERSION)/' cabi/plytree.pc.in; } > "$(3)$(2)/lib/pkgconfig/plytree.pc"
install -D -m 644 cabi/cmake/plytree-config.cmake "$(3)$(2)/lib/cmake/plytree/plytree-config.cmake"
sed 's/@VERSION@/$(VERSION)/' cabi/cmake/plytree-config-version.cmake.in > "$(3)$(2)/lib/cmake/plytree/plytree-config-version.cmake"
$(1)/plytree man --out "$(3)$(2)/share/man/man1"
mkdir -p $(foreach folder,bash-completion/completions zsh/site-functions fish/vendor_completions.d,"$(3)$(2)/share/$(folder)")
$(1)/plytree completions bash > "$(3)$(2)/share/bash-completion/completions/plytree"
$(1)/plytree completions zsh > "$(3)$(2)/share/zsh/site-functions/_plytree"
$(1)/plytree completions fish > "$(3)$(2)/share/fish/vendor_completions.d/plytree.fish"
endef

# A pkg-config file needs a whole path.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
override PREFIX := $(if $(filter /%,$(PREFIX)),,$(CURDIR)/)$(PREFIX)

.PHONY: build install dist wheel run example test test-rust test-c test-python test-dist deep fuzz lint header semver bench env help
.NOTPARALLEL:

build: ## Build the program and the C library, in target/release
	@$(RELEASE)

$(PLYTREE): FORCE
	@$(RELEASE) --bin plytree

install: build ## Install the program, the C library, man pages and completions in PREFIX
	$(call install_from,target/release,$(PREFIX),$(DESTDIR))

dist: build ## Pack all that `install` installs, with jobs, examples and docs, in target/dist
	rm -rf target/dist/$(DIST)
	@$(call install_from,target/release,/$(DIST),target/dist)
	sed -i '1s|.*|prefix=$${pcfiledir}/../..|' target/dist/$(DIST)/lib/pkgconfig/plytree.pc
	strip target/dist/$(DIST)/bin/plytree target/dist/$(DIST)/lib/libplytree.so.$(VERSION)
	cp -r --parents README.md LICENSE-* configs docs cabi/examples cabi/include \
		pipeline/dask/pyproject.toml pipeline/dask/plytree_dask/py.typed pipeline/dask/plytree_dask/*.py target/dist/$(DIST)
	cli/notices.sh plytree-cabi > target/dist/$(DIST)/THIRD-PARTY
	tar -C target/dist --owner=0 --group=0 -czf target/dist/$(DIST).tar.gz $(DIST)

wheel: ## Build the Python package, with the program in it, as a wheel in target/dist
	rm -f target/dist/plytree-*.whl
	python3 -m pip wheel --verbose --disable-pip-version-check --no-deps --wheel-dir target/dist .

run: $(PLYTREE) ## Generate Russian draughts to depth 12, and show a query
	$(PLYTREE) generate configs/russian-12.toml
	$(PLYTREE) query trees/russian-12 --line "c3-d4 f6-e5 d4:f6"

example: $(PLYTREE) ## Generate a sample of Russian draughts to depth 100
	$(PLYTREE) generate configs/russian-100.toml

test: lint test-rust test-c test-python ## Run the linters and every test

test-rust: ## Run the Rust tests, and those of the program
	@$(CARGO) test --locked --workspace

target/stage: FORCE
	@tests/tools.sh
	@$(CARGO) build --locked --workspace --all-targets
	@$(call install_from,target/debug,$(STAGE))
	@rm -rf "$(STAGE)/python" && mkdir "$(STAGE)/python" && cp -r python/plytree "$(STAGE)/python"
	@cp target/debug/lib_plytree.so "$(STAGE)/python/plytree/_plytree.abi3.so"

FORCE:

test-c: target/stage ## Run the C tests and examples, against an installed library
	@$(MAKE) --no-print-directory -C tests/c STAGE="$(STAGE)"

target/venv/installed: tests/python/requirements.txt
	@tests/tools.sh
	@python3 -m venv target/venv && $(VENV)/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

test-python: target/stage target/venv/installed cli/web/node_modules ## Run the tests that use plytree from Python
	@$(VENV)/pytest --quiet -p no:cacheprovider --numprocesses 2 --dist loadfile tests/python

test-dist: dist ## Build and run the C example with CMake, against the unpacked archive
	@rm -rf target/unpacked && mkdir target/unpacked && tar -C target/unpacked -xf target/dist/$(DIST).tar.gz
	@$(MAKE) --no-print-directory -C tests/c cmake STAGE="$(CURDIR)/target/unpacked/$(DIST)"

deep: target/stage target/venv/installed semver test-dist ## Run the checks that take too long for `make test`
	@$(CARGO) test --locked --workspace --lib --tests -- --ignored --test-threads 1
	@PLYTREE_DEEP=1 $(VENV)/pytest --quiet -p no:cacheprovider tests/python/test_puzzles.py tests/python/test_wheel.py

fuzz: ## Feed the readers of files with damaged ones, for SECONDS=n
	@export PLYTREE_FUZZ_SECONDS=$(SECONDS) && $(CARGO) test --locked --workspace --test engine -- --ignored fuzz::

cli/web/node_modules: cli/web/package-lock.json
	@tests/tools.sh
	@npm --prefix cli/web ci --silent && touch $@

lint: target/venv/installed cli/web/node_modules ## Check formatting, lints, types and the API docs
	$(VENV)/ruff format --check --quiet && $(VENV)/ruff check --quiet
	$(VENV)/mypy --strict --untyped-calls-exclude distributed --cache-dir target/mypy docs/plot.py pipeline/dask python/plytree python/backend
	$(VENV)/mypy --strict --ignore-missing-imports --allow-subclassing-any --cache-dir target/mypy-release tests/release
	npm --prefix cli/web run --silent lint
	@cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 || \
		{ echo "plytree: installing rustfmt and clippy"; rustup component add rustfmt clippy; }
	cargo fmt --all --check
	cli/notices.sh plytree-python > /dev/null
	@$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	@export RUSTDOCFLAGS="-D warnings" && $(CARGO) doc --locked --workspace --no-deps --quiet

header: ## Make cabi/include/plytree.h again from the Rust source
	@export PLYTREE_WRITE_HEADER=1 && $(CARGO) test --locked --workspace --lib header

semver: ## Check the documented Rust items against the last release, or AGAINST=commit
	@$(WITH_ROCKSDB) tests/release/semver.sh $(AGAINST)

# With the same packages as the wheel's, the libraries are built once.
bench: RELEASE += --package plytree-python
bench: build target/venv/installed ## Time plytree; takes ONLY=sections AGAINST=commit|none REPEATS=n BASELINES=no
	@$(if $(NO_BASELINES),,$(VENV)/pip install --quiet --disable-pip-version-check -r tests/bench/requirements.txt)
ifneq ($(filter python,$(or $(ONLY),python)),)
	@$(MAKE) --no-print-directory wheel
	@$(VENV)/pip install --quiet --disable-pip-version-check --upgrade --target target/bench/today/python target/dist/plytree-*.whl
endif
	@tests/bench/prepare.sh target/bench/today target/release cabi/include cabi/examples/alphabeta.c
ifneq ($(AGAINST),none)
	@built=$$(tests/release/build.sh $(AGAINST)) && tests/bench/prepare.sh target/bench/earlier "$$built" "$$built"
endif
	@ulimit -n 1024 && $(CARGO) run --locked --release --package plytree-bench -- run \
		--today target/bench/today $(if $(filter none,$(AGAINST)),,--earlier target/bench/earlier) \
		--python $(VENV)/python --repeats $(REPEATS) $(NO_BASELINES) $(ONLY)

env: ## Print the settings that let plain cargo use the cached RocksDB
	@storage/rocksdb.sh

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-10s %s\n", $$1, $$2 }' Makefile
