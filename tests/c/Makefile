# The C tests and examples. `make test-c` at the top installs plytree in STAGE, and runs this.
OUT := ../../target/c
EXAMPLES := ../../cabi/examples
PKG_CONFIG := PKG_CONFIG_PATH="$(STAGE)/lib/pkgconfig:$$PKG_CONFIG_PATH" pkg-config
WARNINGS := -Wall -Wextra -Werror -pedantic
COMPILE := $(CC) -std=c99 -O2 -g $(WARNINGS) $$($(PKG_CONFIG) --cflags plytree cmocka)
PLYTREE := $$($(PKG_CONFIG) --libs plytree)
CMOCKA := $$($(PKG_CONFIG) --libs cmocka) -pthread
UNITS := main.c support.c game.c position.c moves.c callables.c expansion.c generate.c tree.c \
	export.c solve.c probe.c maintain.c games_file.c columns.c

.PHONY: all interface units slow examples cmake
.NOTPARALLEL:

all: interface units slow examples cmake

# The header stands alone, the library exports just its functions, and the tests call them all.
interface: $(OUT)/units
	@echo '#include <plytree.h>' | $(COMPILE) -fsyntax-only -x c -
	@echo '#include <plytree.h>' | $(CXX) -std=c++11 $(WARNINGS) -I"$(STAGE)/include" -fsyntax-only -x c++ -
	@grep -v '^ *//' "$(STAGE)/include/plytree.h" | grep -v rules_v1 | grep -o 'plytree_[a-z_]*' | sort > $(OUT)/declared
	@nm -D --defined-only -j "$(STAGE)/lib/libplytree.so" | sort | diff $(OUT)/declared -
	@nm -D --undefined-only -j $(OUT)/units | grep ^plytree_ | sort | diff $(OUT)/declared -
	@readelf -d "$(STAGE)/lib/libplytree.so" > $(OUT)/dynamic
	@grep -q 'SONAME.*libplytree.so.0' $(OUT)/dynamic && ! grep -e PATH -e rocksdb $(OUT)/dynamic

units: $(OUT)/units $(OUT)/libdomineering.so
	@cd $(OUT) && valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full \
		--errors-for-leak-kinds=definite,indirect --show-leak-kinds=definite,indirect ./units

slow: $(OUT)/slow
	@cd $(OUT) && ./slow

examples: $(OUT)/query $(OUT)/russian
	@rm -rf $(OUT)/tree && "$(STAGE)/bin/plytree" generate --game russian --depth 2 --out $(OUT)/tree > /dev/null
	$(OUT)/query $(OUT)/tree "B:W18,21,23-32:B1-12" | grep '^c3-d4 to node [1-7]$$'
	$(OUT)/russian > $(OUT)/russian.txt && grep -x 'ply 5: 7482 move sequences' $(OUT)/russian.txt

# From a copy of the prefix, as the archive is unpacked somewhere else.
cmake: FORCE
	@rm -rf $(OUT)/cmake $(OUT)/table && mkdir -p "$(OUT)/cmake/moved prefix"
	@cp -al "$(STAGE)/lib" "$(STAGE)/include" "$(OUT)/cmake/moved prefix"
	@cmake -S $(EXAMPLES) -B $(OUT)/cmake/build -DCMAKE_PREFIX_PATH="$(abspath $(OUT))/cmake/moved prefix" \
		-DCMAKE_C_FLAGS="-std=c99 $(WARNINGS)" > /dev/null && cmake --build $(OUT)/cmake/build > /dev/null
	@readelf -d $(OUT)/cmake/build/alphabeta | grep -q 'PATH.*moved prefix/lib'
	@"$(STAGE)/bin/plytree" generate --game russian --pieces 3 --depth all --out $(OUT)/table > /dev/null
	@"$(STAGE)/bin/plytree" solve $(OUT)/table > /dev/null
	$(OUT)/cmake/build/alphabeta $(OUT)/table 20 6 | grep '"pieces": 3.*"table_hits": [1-9]'

$(OUT)/units: $(UNITS) $(EXAMPLES)/russian_rules.c FORCE
	@$(COMPILE) $(filter %.c,$^) -o $@ $(PLYTREE) $(CMOCKA)

$(OUT)/slow: slow.c support.c $(EXAMPLES)/russian_rules.c FORCE
	@$(COMPILE) $(filter %.c,$^) -o $@ $(PLYTREE) $(CMOCKA)

$(OUT)/query: $(EXAMPLES)/query.c FORCE
	@$(COMPILE) $< -o $@ $(PLYTREE)

$(OUT)/russian: $(EXAMPLES)/russian.c $(EXAMPLES)/russian_rules.c FORCE
	@$(COMPILE) $(filter %.c,$^) -o $@ $(PLYTREE)

$(OUT)/libdomineering.so: $(EXAMPLES)/domineering.c FORCE
	@$(COMPILE) -shared -fPIC -fvisibility=hidden $< -o $@

.PHONY: FORCE
FORCE:
	@mkdir -p $(OUT)
