# make, make demo, make test, make test-full, make gen, make kernels, make bench, make lint, make fuzz,
# make schema, make install, make uninstall, make dist, make python, make clean. See README.md.

BUILD ?= build
JOB :=
SPECS ?= $(if $(value JOB),,kernelspecs/*.json)
BENCH_SPECS ?= kernelspecs/bench/*.json
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
ARCHS ?= sm_80 sm_90
NVCC ?= nvcc
MPI ?= 1
MPICC ?= mpicc
# Unlike MPI it is not exported, so that a make which follows the demo's or the tests' installing looks again.
HDF5 ?= $(if $(shell pkg-config --exists hdf5 2>/dev/null && echo found),1,0)
PYTHON ?= python3
CFLAGS ?= -O2 -g
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory
export CC CPPFLAGS MPI MPICC FUZZ_CC PYTHON
# The shell reads these from its environment, so it expands patterns in them but runs no part of a name.
export JOB SPECS BENCH_SPECS

# The wrapper only says where MPI is. It is asked late, as the demo and the tests may have just installed it.
MPI_WORDS = $(if $(filter-out 0,$(MPI)),$(shell $(MPICC) -show))
MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(MPI_WORDS)))
WITHOUT := $(if $(filter-out 0,$(MPI)),%/no_mpi.c,runtime/ranks/mpi%.c runtime/algebra/mpi%.c milc/mpi%.c tests/milc/mpi%.c examples/mpi_%.c tests/ranks/test_mpi%.c)
WITH_HDF5 := $(filter-out 0,$(HDF5))
HDF5_WORDS := $(if $(WITH_HDF5),$(shell pkg-config --cflags --libs hdf5))
HDF5_INCLUDES := $(patsubst -I%,-isystem %,$(filter -I%,$(HDF5_WORDS)))
USES_HDF5 := $(wildcard qcd/jobs/spectrum/hdf5_*.c tests/measure/test_archive.c)
WITHOUT += $(if $(WITH_HDF5),qcd/jobs/spectrum/no_hdf5.c,$(USES_HDF5))
USES_MPI := $(wildcard runtime/*/mpi*.c milc/mpi*.c tests/milc/mpi*.c examples/mpi_*.c tests/ranks/test_mpi*.c)

WARNINGS := -Wall -Wextra -Wshadow -Wpedantic -Wstrict-prototypes -Wmissing-prototypes -Wvla
LANGUAGE = -std=c11 -D_GNU_SOURCE -I. -Iinclude -I$(BUILD)/launchers
OPENMP := -fopenmp
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) $(OPENMP) -ffp-contract=off -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
comma := ,
LIBS = -ljansson -llapacke -lfftw3f_threads -lfftw3f -lz -ldl -lm $(filter -L% -l% -Wl$(comma)%,$(MPI_WORDS) $(HDF5_WORDS))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

sources = $(filter-out $(WITHOUT),$(wildcard $(1)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$(1)))
KERNEL_FILES := $(wildcard templates/kernels/*/*)
TEMPLATES := $(sort $(wildcard templates/*.h templates/*/*.h)) \
	$(foreach name,$(sort $(notdir $(KERNEL_FILES))),$(filter %/$(name),$(KERNEL_FILES)))
EXPRESSIONS := $(wildcard runtime/*/expressions.json qcd/*/expressions.json)
GENERATOR_OBJECTS := $(filter-out %/write_launchers.o,$(call objects,generator/*/*.c)) $(BUILD)/obj/templates.o
LAUNCHING_OBJECTS := $(call objects,runtime/*/*.c qcd/*/*.c qcd/*/*/*.c)
LIBRARY_OBJECTS := $(GENERATOR_OBJECTS) $(LAUNCHING_OBJECTS) $(BUILD)/obj/launchers.o \
	$(BUILD)/obj/lf_supervisor_program.o $(BUILD)/obj/lf_arithmetic_probe_source.o
CHECK_OBJECTS := $(call objects,cli/check/*.c cli/check/references/*.c)
LIBRARY := $(BUILD)/lib/liblatforge.a
PROGRAM := $(BUILD)/bin/latforge
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(call sources,examples/*.c))
TEST_SOURCES := $(call sources,tests/*/test_*.c)
TESTS := $(patsubst %.c,$(BUILD)/tests/%,$(notdir $(TEST_SOURCES)))

.PHONY: all packages arithmetic demo gen kernels cubins bench test test-full test-programs fuzz schema lint format clean
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/obj/%.o

all: $(PROGRAM) $(LIBRARY) $(BUILD)/lib/liblatforge.so $(EXAMPLES)

packages:
	@scripts/packages.sh check build

arithmetic: packages
	@scripts/check-arithmetic.sh cc $(CC) $(ALL_CFLAGS) $(LDFLAGS)

$(BUILD)/obj/%.o: %.c Makefile | arithmetic
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CFLAGS) $(if $(filter $(USES_MPI),$<),$(MPI_INCLUDES)) \
		$(if $(filter $(USES_HDF5),$<),$(HDF5_INCLUDES)) -MMD -MP -c $< -o $@

# The folders are prerequisites so that removing a template counts as a change.
$(BUILD)/obj/templates.o: scripts/embed.sh $(TEMPLATES) $(sort $(dir $(TEMPLATES))) | packages
	@mkdir -p $(@D)
	@echo "EMBED templates"
	@scripts/embed.sh $(TEMPLATES) >$(@:.o=.c)
	@$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

$(BUILD)/obj/write_launchers: $(BUILD)/obj/generator/emit/write_launchers.o $(GENERATOR_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -ljansson -lm -o $@

# An unchanged header keeps its date, or every edit of a template would recompile the library.
$(BUILD)/launchers/launchers.c: $(BUILD)/obj/write_launchers $(EXPRESSIONS)
	@mkdir -p $(@D)
	@echo "WRITE launchers"
	@$< h $(EXPRESSIONS) >$(@:.c=.new)
	@cmp -s $(@:.c=.new) $(@:.c=.h) || cp $(@:.c=.new) $(@:.c=.h)
	@$< c $(EXPRESSIONS) >$@

$(BUILD)/launchers/launchers.h: $(BUILD)/launchers/launchers.c ;

$(BUILD)/obj/launchers.o: $(BUILD)/launchers/launchers.c
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(LAUNCHING_OBJECTS) $(call objects,tests/*/*.c): | $(BUILD)/launchers/launchers.h

# The library carries this program. It goes without CFLAGS, whose sanitizers NVRTC could not bear.
SUPERVISOR_SOURCES := $(addprefix runtime/backend/embedded/,supervisor.c nvrtc_tasks.c)
$(BUILD)/obj/supervisor: $(SUPERVISOR_SOURCES) $(wildcard runtime/backend/embedded/*.h) include/latforge/status.h \
		Makefile | packages
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(filter -Werror,$(CFLAGS)) -O1 -s $(SUPERVISOR_SOURCES) -ldl -o $@

define embed
	@mkdir -p $(@D)
	@echo "EMBED $<"
	@scripts/embed-file.sh $(basename $(@F)) $< >$(@:.o=.c)
	@$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@
endef

$(BUILD)/obj/lf_supervisor_program.o: $(BUILD)/obj/supervisor scripts/embed-file.sh
	$(embed)

$(BUILD)/obj/lf_arithmetic_probe_source.o: runtime/backend/embedded/arithmetic_probe.c scripts/embed-file.sh | packages
	$(embed)

# Changing MPI or HDF5 leaves every object up to date, but not the libraries.
CHOICES := $(BUILD)/obj/mpi-$(MPI)-hdf5-$(if $(WITH_HDF5),1,0)
$(CHOICES):
	@mkdir -p $(@D) && rm -f $(@D)/mpi-* && touch $@
	@[ -n "$(WITH_HDF5)" ] || echo "Building without HDF5, so latforge spectrum cannot write files. It needs libhdf5-dev and pkg-config."

$(LIBRARY): $(LIBRARY_OBJECTS) $(CHOICES)
	@mkdir -p $(@D)
	@echo "AR $@"
	@rm -f $@ && $(AR) qcs $@ $(LIBRARY_OBJECTS)

define link
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CC) $(OPENMP) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(1) $(LIBS) -o $@
endef

$(BUILD)/lib/liblatforge.so: $(LIBRARY_OBJECTS) $(CHOICES)
	$(call link,-shared)

$(PROGRAM): $(call objects,cli/*.c cli/commands/*.c) $(CHECK_OBJECTS) $(LIBRARY)
	$(call link)

$(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(LIBRARY)
	$(call link)

$(foreach source,$(TEST_SOURCES),$(eval $(BUILD)/tests/$(basename $(notdir $(source))): $(call objects,$(source))))
$(TESTS): $(call objects,tests/support/*.c) $(CHECK_OBJECTS) $(LIBRARY)
	$(call link,-lcmocka $(WRAPPED:%=-Wl$(comma)--wrap=%))

$(BUILD)/tests/test_memory: WRAPPED := malloc calloc realloc posix_memalign strdup fopen fdopen iconv_open

$(BUILD)/tests/doze.so: tests/doze.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fPIC -shared $< -o $@

$(TESTS): | $(BUILD)/tests/doze.so

$(BUILD)/tests/whole_units: $(BUILD)/obj/tests/whole_units.o $(GENERATOR_OBJECTS)
	$(call link)

# Each fuzz target links with libFuzzer for make fuzz, and with a small driver of our own for make test.
$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(LIBRARY)
	$(call link,-fsanitize=fuzzer)

$(BUILD)/tests/fuzz/replay_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(call objects,tests/fuzz/replay.c cli/check/plain.c) $(LIBRARY)
	$(call link)

$(BUILD)/tests/test_fuzz: | $(FUZZ:%=$(BUILD)/tests/fuzz/replay_%)

demo:
	@scripts/packages.sh install build
	@scripts/packages.sh install hdf5 || echo "The demo goes on without HDF5."
	@$(MAKE) -j$(JOBS) all
	@rm -rf $(BUILD)/demo && mkdir $(BUILD)/demo
	$(PROGRAM) generate $(BUILD)/demo/links --dims 6,6,6,16 --beta 5.7 --overrelax 1 --thermalise 20 --sweeps 50 --save-every 6
	$(PROGRAM) spectrum examples/hadrons.json $(BUILD)/demo/links.0* --fit 3,5 --plot $(BUILD)/demo/masses.svg

gen: $(PROGRAM)
	$(PROGRAM) gen -o $(BUILD)/gen -- $$SPECS

schema: $(PROGRAM)
	$(PROGRAM) gen --schema -o docs

# The names of the variants are known only once they have been generated, hence the second make.
kernels: $(PROGRAM)
	@command -v $(NVCC) >/dev/null || { echo "make kernels needs nvcc, from the CUDA Toolkit" >&2; exit 1; }
	@scripts/check-arithmetic.sh nvcc $(NVCC) --fmad=false
	@mkdir -p $(BUILD)
	@[ -z "$$JOB" ] || $(PROGRAM) precompile $$JOB --list >$(BUILD)/job.json
	@$(PROGRAM) gen -o $(BUILD)/gen -- $$SPECS $${JOB:+$(BUILD)/job.json} >$(BUILD)/generated.txt
	@$(MAKE) -j$(JOBS) cubins

GENERATED = $(basename $(notdir $(file <$(BUILD)/generated.txt)))
cubins: $(foreach arch,$(ARCHS),$(GENERATED:%=$(BUILD)/kernels/%.$(arch).cubin))

.SECONDEXPANSION:
$(BUILD)/kernels/%.cubin: $(BUILD)/gen/$$(basename $$*).cu
	@mkdir -p $(@D)
	@echo "NVCC $*"
	@$(NVCC) -cubin --fmad=false -arch=$(subst .,,$(suffix $*)) $< -o $@.part && mv $@.part $@

bench: $(PROGRAM)
	$(PROGRAM) bench --roofline $(BUILD)/roofline.svg -- $$BENCH_SPECS

test-programs: all $(TESTS)

test test-full:
	@scripts/packages.sh install build test
	@scripts/packages.sh install hdf5 || echo "The tests of spectrum's files will be skipped."
	@scripts/packages.sh install schema || echo "The test of the schema will be skipped."
	@scripts/packages.sh install packaging || echo "Some tests of the installation will be skipped."
	@$(MAKE) -j$(JOBS) test-programs
	@$(MAKE) python-tests
	@$(MAKE) -j$(JOBS) test-programs BUILD=$(BUILD)/sanitized CFLAGS="-O1 -g1 $(SANITIZERS)"
	@JOBS=$(JOBS) SANITIZERS="$(SANITIZERS)" scripts/run-tests.sh $(BUILD) $(if $(filter test-full,$@),full)

# Without OpenMP, for which clang needs a library of its own.
fuzz:
	@scripts/packages.sh install build fuzz
	@$(MAKE) -j$(JOBS) $(PROGRAM)
	@$(MAKE) -j$(JOBS) $(FUZZ:%=$(BUILD)/fuzz/tests/fuzz/fuzz_%) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) MPI=0 OPENMP= WARNINGS= \
		CFLAGS="-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link"
	@scripts/fuzz.sh $(PROGRAM) $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

lint:
	@scripts/packages.sh install build hdf5 test lint
	@$(MAKE) -j$(JOBS) test-programs $(BUILD)/lint/tests/whole_units BUILD=$(BUILD)/lint CFLAGS="-O2 -Werror"
	@JOBS=$(JOBS) LANGUAGE="$(LANGUAGE) -I$(BUILD)/lint/launchers $$(pkg-config --cflags hdf5 | sed 's/-I/-isystem /g')" scripts/lint.sh $(BUILD)/lint
	@$(MAKE) python-lint
	@echo "lint passed"

format:
	find cli examples generator include milc qcd runtime templates tests -name '*.[ch]' -exec clang-format -i {} +
	@$(MAKE) python-format

clean:
	rm -rf $(BUILD)

include packaging/install.mk milc/milc.mk python/python.mk

-include $(wildcard $(addprefix $(BUILD)/obj/,*.d */*.d */*/*.d */*/*/*.d))
