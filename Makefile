# make, make demo, make test, make test-full, make gen, make kernels, make bench, make lint, make clean. See README.md.

BUILD ?= build
SPECS ?= $(wildcard kernelspecs/*.json)
BENCH_SPECS ?= $(wildcard kernelspecs/bench/*.json)
ARCHS ?= sm_80 sm_90
NVCC ?= nvcc
CFLAGS ?= -O2 -g
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory
export CC CPPFLAGS

WARNINGS := -Wall -Wextra -Wshadow -Wpedantic -Wstrict-prototypes -Wmissing-prototypes
LANGUAGE := -std=c11 -D_GNU_SOURCE -I. -Iinclude
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) -fopenmp -ffp-contract=off -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
LIBS := -ljansson -ldl -lm
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
TEMPLATES := $(sort $(wildcard templates/*.h templates/*/*.h templates/kernels/*.json))
LIBRARY_OBJECTS := $(call objects,generator/*.c runtime/*/*.c) $(BUILD)/obj/templates.o
MATRIX_OBJECTS := $(call objects,tests/matrix/*.c)
LIBRARY := $(BUILD)/lib/liblatforge.a
PROGRAM := $(BUILD)/bin/latforge
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))

.PHONY: all packages demo gen kernels cubins bench test test-full test-programs lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM) $(LIBRARY) $(BUILD)/lib/liblatforge.so $(EXAMPLES)

packages:
	@scripts/packages.sh check build

$(BUILD)/obj/%.o: %.c Makefile | packages
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# The folders are prerequisites so that removing a template counts as a change.
$(BUILD)/obj/templates.o: scripts/embed.sh $(TEMPLATES) $(sort $(dir $(TEMPLATES))) | packages
	@mkdir -p $(@D)
	@echo "EMBED templates"
	@scripts/embed.sh $(TEMPLATES) >$(@:.o=.c)
	@$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@echo "AR $@"
	@rm -f $@ && $(AR) rcs $@ $^

define link
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CC) -fopenmp $(CFLAGS) $(LDFLAGS) $^ $(1) $(LIBS) -o $@
endef

$(BUILD)/lib/liblatforge.so: $(LIBRARY_OBJECTS)
	$(call link,-shared)

$(PROGRAM): $(call objects,cli/*.c) $(MATRIX_OBJECTS) $(LIBRARY)
	$(call link)

$(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(LIBRARY)
	$(call link)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(call objects,tests/support/*.c) $(MATRIX_OBJECTS) $(LIBRARY)
	$(call link,-lcmocka)

demo:
	@scripts/packages.sh install build
	@$(MAKE) -j$(JOBS) all
	$(BUILD)/examples/weak_field $(BUILD)/demo.milc
	$(PROGRAM) solve $(BUILD)/demo.milc --action hisq --mass 0.05

gen: $(PROGRAM)
	$(PROGRAM) gen $(SPECS) -o $(BUILD)/gen

# The names of the variants are known only once they have been generated, hence the second make.
kernels: $(PROGRAM)
	@command -v $(NVCC) >/dev/null || { echo "make kernels needs nvcc, from the CUDA Toolkit" >&2; exit 1; }
	@mkdir -p $(BUILD)
	@$(PROGRAM) gen $(SPECS) -o $(BUILD)/gen >$(BUILD)/generated.txt
	@$(MAKE) -j$(JOBS) cubins

GENERATED = $(basename $(notdir $(file <$(BUILD)/generated.txt)))
cubins: $(foreach arch,$(ARCHS),$(GENERATED:%=$(BUILD)/kernels/%.$(arch).cubin))

.SECONDEXPANSION:
$(BUILD)/kernels/%.cubin: $(BUILD)/gen/$$(basename $$*).cu
	@mkdir -p $(@D)
	@echo "NVCC $*"
	@$(NVCC) -cubin --fmad=false -arch=$(subst .,,$(suffix $*)) $< -o $@.part && mv $@.part $@

bench: $(PROGRAM)
	$(PROGRAM) bench $(BENCH_SPECS)

test-programs: all $(TESTS)

test test-full:
	@scripts/packages.sh install build test
	@$(MAKE) -j$(JOBS) test-programs
	@$(MAKE) -j$(JOBS) test-programs BUILD=$(BUILD)/sanitized CFLAGS="-O1 -g $(SANITIZERS)"
	@JOBS=$(JOBS) SANITIZERS="$(SANITIZERS)" scripts/run-tests.sh $(BUILD) $(if $(filter test-full,$@),full)

lint:
	@scripts/packages.sh install build test lint
	@$(MAKE) -j$(JOBS) test-programs BUILD=$(BUILD)/lint CFLAGS="-O2 -Werror"
	@JOBS=$(JOBS) LANGUAGE="$(LANGUAGE)" scripts/lint.sh $(BUILD)/lint

format:
	find cli examples generator include runtime templates tests -name '*.[ch]' -exec clang-format -i {} +

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
