BUILD ?= build
PACKAGES := libraw_r libturbojpeg libpng libtiff-4 jansson lapacke openblas kissfft-float
CFLAGS ?= -O3 -g
FLAGS := -std=c17 -D_GNU_SOURCE -I. -fopenmp -fno-math-errno -fno-trapping-math -ffp-contract=off \
	-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) OpenEXR))
LIBS := $(shell pkg-config --libs $(PACKAGES)) -lOpenEXRCore -lembree3 -lm

sources = $(sort $(shell find $(wildcard $(1)) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
PROGRAM := $(wildcard cli/*.c)
LIBRARY := $(call sources,core calib render acquire reconstruct cli/studio)
TESTS := $(shell find tests -name 'test_*.c')
SUPPORT := $(wildcard tests/support/*.c)

all: $(BUILD)/likeness
$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/liblikeness.a: $(call objects,$(LIBRARY))
	@rm -f $@
	@$(AR) rcs $@ $^
$(BUILD)/likeness: $(call objects,$(PROGRAM)) $(BUILD)/liblikeness.a
	@$(CC) -fopenmp $(CFLAGS) $^ $(LIBS) -o $@
$(BUILD)/tests/%: $(BUILD)/tests/%.o $(call objects,$(SUPPORT)) $(BUILD)/liblikeness.a
	@$(CC) -fopenmp $(CFLAGS) $^ $(LIBS) -lcmocka -o $@
.SECONDARY:
-include $(patsubst %.c,$(BUILD)/%.d,$(PROGRAM) $(LIBRARY) $(TESTS) $(SUPPORT))
