# `make` builds build/likeness and installs nothing. The targets in INSTALLING first install
# the Debian packages that they lack. docs/development.md lists the variables.
ifdef SANITIZE
override SKIP_TESTS += tests/test_install.c
BUILD ?= build/sanitize
CFLAGS ?= -O2 -g1
override CFLAGS += -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
endif
BUILD ?= build
CFLAGS ?= -O3 -g
BENCH_SETS ?= $(BUILD)/bench
FUZZ_SECONDS ?= 60
PREFIX ?= /usr/local

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
Q := $(if $(V),,@)

MODULES := libraw_r libturbojpeg libpng libtiff-4 jansson lapacke kissfft-float \
	apriltag cminpack yaml-0.1 libgphoto2 glfw3 epoxy libmicrohttpd cairo libxxhash zlib libdeflate
pkg_config = $(shell pkg-config $(1) 2>/dev/null)
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
FLAGS := -std=c17 -D_GNU_SOURCE -I. -fopenmp -fno-math-errno -fno-trapping-math -ffp-contract=off \
	$(WARNINGS) $(patsubst -I%,-isystem %,$(call pkg_config,--cflags $(MODULES) OpenEXR))
FIRMWARE := $(BUILD)/firmware/likeness
DRIVERS := $(BUILD)/tests/drivers
TEST_FLAGS := -DTEST_PROGRAM='"$(BUILD)/likeness"' -DTEST_FIRMWARE='"$(FIRMWARE).elf"' -DTEST_DRIVERS='"$(DRIVERS)"' \
	-DTEST_NODE_PATH='"$(BUILD)/npm/node_modules"' -DTEST_OPENUSD='"$(BUILD)/openusd"'

# Where OpenBLAS is installed Debian prefers it to the reference LAPACK; docs/development.md says why we do not.
# An old-style rpath also steers the libraries that LAPACKE loads.
LAPACK := $(wildcard $(addprefix /usr/lib/$(shell uname -m)-*/,lapack blas))
OTHER_LIBS := $(LAPACK:%=-Wl,--disable-new-dtags,-rpath,%) -lOpenEXRCore -lembree3 -lmeshoptimizer -lcxsparse -lstb \
	-lcsv -lm
LIBS := $(OTHER_LIBS) $(call pkg_config,--libs $(MODULES))

find = $(sort $(shell find $(wildcard $(1)) -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
LAYERS := core calib render acquire reconstruct
PROGRAM := $(wildcard cli/*.c cli/calibrate/*.c cli/track/*.c)
LIBRARY := $(filter-out acquire/firmware/%,$(call find,$(LAYERS) cli/studio,*.c))
SUPPORT := $(wildcard tests/support/*.c)
STAND_INS := $(wildcard tests/acquire/stand_ins/*.c)
BENCH := $(wildcard tests/bench/*.c) tests/support/process.c
CODE := $(call find,$(LAYERS) cli tests docs,*.[ch])
PAGE_SCRIPTS := $(call find,$(LAYERS) cli,*.js)
PYTHON := $(call find,$(LAYERS) tests,*.py)
TESTS ?= $(filter-out $(SKIP_TESTS),$(call find,tests,test_*.c))
TEST_PROGRAMS := $(TESTS:%.c=$(BUILD)/%)
FILES ?= $(CODE)

INSTALLING := demo demo-shot test test-full test-cluster fuzz lint bench firmware flash install deb
.PHONY: uninstall all $(INSTALLING) $(INSTALLING:%=run-%) clean headers need-build need-test
.SECONDARY: $(call objects,$(filter %.c,$(CODE)))
.DELETE_ON_ERROR:

all: $(BUILD)/likeness $(BUILD)/liblikeness.a

# A second make does the work, since this one asked pkg-config before the packages were there.
$(INSTALLING):
	$(Q)scripts/packages install $(patsubst demo-shot,demo,$(patsubst fuzz,fuzz test,$(MAKECMDGOALS:test-full=test)))
	$(Q)$(MAKE) run-$@
ifneq ($(word 2,$(filter all clean $(INSTALLING),$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif

need-build need-test:
	$(Q)CC='$(CC)' scripts/packages check $(@:need-%=%)

$(BUILD)/%.o: %.c | need-build
	@mkdir -p $(@D)
	@echo "  compile $<"
	$(Q)$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
# A page and its script are embedded by the source file of the same name.
$(PAGE_SCRIPTS:%.js=$(BUILD)/%.o): $(BUILD)/%.o: %.js %.html
$(BUILD)/cli/studio/console/page.o: $(wildcard cli/studio/console/*.js cli/studio/console/*.css)
$(BUILD)/render/export/formats/blender.o: render/export/formats/blender.py
$(BUILD)/render/export/page.o: $(wildcard render/export/*.js)
$(BUILD)/render/live/shader.o: render/live/shader.glsl
$(BUILD)/tests/%.o: FLAGS += $(TEST_FLAGS)
$(call objects,$(SUPPORT) $(STAND_INS) $(TESTS)): | need-test

$(BUILD)/liblikeness.a: $(call objects,$(LIBRARY))
	@rm -f $@
	$(Q)$(AR) rcs $@ $^

link = $(Q)$(CC) -fuse-ld=gold -fopenmp $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LIBS) $(1) -o $@
# From the objects, since an archive would hide a name that two of them define.
$(BUILD)/likeness: $(call objects,$(PROGRAM) $(LIBRARY))
	@echo "  link    $@"
	$(call link)
$(TEST_PROGRAMS): %: %.o $(call objects,$(SUPPORT)) $(BUILD)/liblikeness.a
	$(call link,-lcmocka $(STAND_IN_LIBS))
$(filter $(BUILD)/tests/cli/%,$(TEST_PROGRAMS)): | $(BUILD)/likeness
$(BUILD)/tests/bench/bench: $(call objects,$(BENCH)) $(BUILD)/liblikeness.a
	$(call link)

# The controller's firmware, for an Arduino Mega 2560. Debian's avr-gcc knows no later standard than C11.
FIRMWARE_SOURCES := $(wildcard acquire/firmware/*.c acquire/protocol/*.c)
AVR_FLAGS := -std=gnu11 -mmcu=atmega2560 -DF_CPU=16000000UL -I. $(WARNINGS)
PORT ?= /dev/ttyACM0
$(FIRMWARE).elf: $(FIRMWARE_SOURCES) $(wildcard acquire/firmware/*.h acquire/protocol/*.h)
	@mkdir -p $(@D)
	@echo "  link    $@"
	$(Q)avr-gcc $(AVR_FLAGS) -O2 -flto -fno-strict-aliasing $(FIRMWARE_SOURCES) -o $@
$(FIRMWARE).hex: $(FIRMWARE).elf
	$(Q)avr-objcopy -O ihex -j .text -j .data $< $@
run-firmware: $(FIRMWARE).hex
	$(Q)avr-size --format=avr --mcu=atmega2560 $(FIRMWARE).elf
run-flash: $(FIRMWARE).hex
	avrdude -p atmega2560 -c wiring -P '$(PORT)' -b 115200 -D -U flash:w:$<:i

# Tests of the hardware run the firmware under simavr, and give libgphoto2 drivers of their own, a folder each.
HARDWARE_TESTS := $(filter $(BUILD)/tests/acquire/hardware/%,$(TEST_PROGRAMS))
DRIVER_FILES := $(DRIVERS)/camera/driver.so $(DRIVERS)/usb_port/driver.so
$(HARDWARE_TESTS): STAND_IN_LIBS := -lsimavr
$(HARDWARE_TESTS): $(call objects,$(STAND_INS)) | $(BUILD)/likeness $(FIRMWARE).elf $(DRIVER_FILES)
$(DRIVERS)/%/driver.so: tests/acquire/stand_ins/drivers/%.c | need-test
	@mkdir -p $(@D)
	$(Q)$(CC) $(filter-out -fopenmp,$(FLAGS)) -O1 -shared -fPIC $< $(call pkg_config,--libs libgphoto2) -o $@

# Other people's checkers. Where one cannot be installed, the tests that need it are skipped, and say so.
NPM_TESTS := tests/core/formats/test_texture tests/render/export/test_programs
$(filter $(NPM_TESTS:%=$(BUILD)/%),$(TEST_PROGRAMS)): | $(BUILD)/npm/node_modules
$(BUILD)/npm/node_modules: tests/package.json | need-test
	@mkdir -p $(@D)
	$(Q)cp $< $(@D)
	-$(Q)npm install --prefix $(@D) --silent --ignore-scripts --no-audit --no-fund && touch $@
run-test-full: | $(if $(filter tests/render/export/%,$(TESTS)),$(BUILD)/openusd)
$(BUILD)/openusd:
	-$(Q)! command -v micromamba >/dev/null || micromamba create -q -y -p $(abspath $@) -c conda-forge openusd

# Each header compiles alone.
HEADER_CHECKS := $(patsubst %,$(BUILD)/%.checked,$(filter-out acquire/firmware/%,$(filter %.h,$(CODE))))
headers: $(HEADER_CHECKS)
$(BUILD)/%.h.checked: %.h | need-test
	@mkdir -p $(@D)
	$(Q)echo '#include "$<"' | $(CC) $(FLAGS) $(CPPFLAGS) -fsyntax-only -MMD -MP -MT $@ -MF $@.d -x c -
	@touch $@

run-install uninstall: export BUILD := $(BUILD)
run-install uninstall: export PREFIX := $(PREFIX)
run-install uninstall: export DESTDIR := $(DESTDIR)
run-install: $(BUILD)/likeness $(BUILD)/liblikeness.a
	$(Q)CC='$(CC)' FLAGS='$(FLAGS)' MODULES='$(MODULES)' OTHER_LIBS='$(OTHER_LIBS)' scripts/install install
uninstall:
	$(Q)scripts/install uninstall
run-deb: $(BUILD)/likeness $(BUILD)/liblikeness.a
	$(Q)rm -rf $(BUILD)/deb
	$(Q)$(MAKE) run-install PREFIX=/usr DESTDIR=$(BUILD)/deb
	$(Q)scripts/deb $(BUILD)/deb $(BUILD)
$(BUILD)/tests/test_install: | $(BUILD)/likeness
tidy/docs/%: FLAGS += -Icli

run-demo: $(BUILD)/likeness
	$(Q)$< demo -o $(BUILD)/demo
run-demo-shot: $(BUILD)/likeness
	$(Q)$< demo --shot -o $(BUILD)/demo-shot

run-test-full: export LIKENESS_TEST_FULL=1
run-test run-test-full: $(TEST_PROGRAMS) headers
	$(Q)scripts/run-tests $(TEST_PROGRAMS)

run-test-cluster: $(BUILD)/likeness
	$(Q)scripts/test-cluster $<

run-bench: $(BUILD)/tests/bench/bench $(BUILD)/likeness
	$(Q)$^ ../shared '$(BENCH_SETS)' $(BUILD)/bench $(BENCH_ONLY)

# One table of parsers serves a seeded test, and libFuzzer in a build of its own.
FUZZ_TABLE := $(call objects,$(filter-out %/fuzzer.c %/test_targets.c,$(wildcard tests/fuzz/*.c)))
$(BUILD)/tests/fuzz/test_targets: $(FUZZ_TABLE)
$(BUILD)/fuzzer: $(FUZZ_TABLE) $(call objects,tests/fuzz/fuzzer.c $(SUPPORT)) $(BUILD)/liblikeness.a
	$(call link,-lcmocka -fsanitize=fuzzer -fuse-ld=bfd)
run-fuzz:
	$(Q)$(MAKE) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang SANITIZE=1 \
		CFLAGS='-O1 -g1 -fsanitize=fuzzer-no-link -Wno-pass-failed'
	$(Q)scripts/fuzz $(BUILD)/fuzz/fuzzer $(FUZZ_SECONDS) $(FUZZ_ONLY)

TIDY_CHECKS := $(addprefix tidy/,$(filter %.c,$(FILES)))
.PHONY: check-layout check-scripts check-pages $(TIDY_CHECKS)
run-lint: check-layout $(if $(filter file,$(origin FILES)),check-scripts check-pages) $(TIDY_CHECKS)
check-layout:
	$(Q)clang-format --dry-run --Werror $(FILES)
check-scripts:
	$(Q)shellcheck $(wildcard scripts/* .ci/run)
	$(Q)flake8 --max-line-length 120 $(PYTHON)
	$(Q)mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy $(PYTHON)
# A Node.js from elsewhere does not look where Debian keeps the modules that eslint needs.
check-pages:
	$(Q)NODE_PATH=/usr/share/nodejs eslint --format unix $(PAGE_SCRIPTS)
	$(Q)tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2018 --moduleDetection force \
		$(PAGE_SCRIPTS)
# clang cannot read the assembly in avr/wdt.h, so it is given empty macros for it.
tidy/acquire/firmware/%: FLAGS := --target=avr -isystem /usr/lib/avr/include -Wno-avr-rtlib-linking-quirks \
	$(AVR_FLAGS) -D_AVR_WDT_H_ '-Dwdt_enable(period)=' '-Dwdt_reset()='
# The analyser follows this many steps in a function. Its own limit, ten times more, takes four times as long.
ANALYSER := -Xclang -analyzer-config -Xclang max-nodes=22500
$(TIDY_CHECKS): tidy/%:
	@echo "  lint    $*"
	$(Q)clang-tidy --quiet $* -- $(FLAGS) $(TEST_FLAGS) $(ANALYSER) -fno-caret-diagnostics

clean:
	$(Q)rm -rf $(BUILD)

-include $(wildcard $(patsubst %.c,$(BUILD)/%.d,$(filter %.c,$(CODE))) $(HEADER_CHECKS:=.d))
