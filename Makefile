PLYTREE := target/release/plytree
# Runs cargo against the cached RocksDB, which the script obtains on first use.
CARGO := settings=$$(storage/rocksdb.sh) && eval "$$settings" && cargo

.PHONY: build run example test deep lint bench env help
.NOTPARALLEL:

build: ## Build the program, as target/release/plytree
	@$(CARGO) build --locked --release --package plytree

run: build ## Generate Russian draughts to depth 12, and show a query
	$(PLYTREE) generate configs/russian-12.toml
	$(PLYTREE) query trees/russian-12 --line "c3-d4 f6-e5 d4:f6"

example: build ## Generate a sample of Russian draughts to depth 100
	$(PLYTREE) generate configs/russian-100.toml

test: lint ## Run the linters and every test
	@$(CARGO) test --locked --workspace

deep: ## Run the checks that take too long for `make test`
	@$(CARGO) test --locked --workspace --lib --tests -- --ignored --test-threads 1

lint: ## Check formatting, clippy and the API docs
	@cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 || \
		{ echo "plytree: installing rustfmt and clippy"; rustup component add rustfmt clippy; }
	cargo fmt --all --check
	@$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	@export RUSTDOCFLAGS="-D warnings" && $(CARGO) doc --locked --workspace --no-deps --quiet

bench: build ## Time plytree beside its baselines; ONLY=name picks sections
	@ulimit -n 1024 && $(CARGO) run --locked --release --package plytree-bench -- run --plytree $(PLYTREE) $(ONLY)

env: ## Print the settings that let plain cargo use the cached RocksDB
	@storage/rocksdb.sh

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-9s %s\n", $$1, $$2 }' Makefile
