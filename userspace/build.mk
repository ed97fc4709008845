# SPDX-License-Identifier: GPL-2.0
# The decoder: $(O)/gpuline, and under $(O)/san the same with ASan and UBSan.
# libgpuline.a is everything but cmd/, for tests and benchmarks to link.

O ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

GPULINE_VERSION := 1.0
GPULINE_PKGS := libtraceevent libtracefs libzstd zlib libarchive ncursesw

# Library headers are included as system headers, so that they cause no warnings.
GPULINE_PKG_CFLAGS := $(patsubst -I%,-isystem %,$(filter -I%,\
	$(shell $(PKG_CONFIG) --cflags $(GPULINE_PKGS) 2>/dev/null)))
GPULINE_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iuserspace -Iinclude/uapi -I$(O)/gen \
	-iquote include -DGPULINE_VERSION='"$(GPULINE_VERSION)"' $(GPULINE_PKG_CFLAGS)
GPULINE_CFLAGS := -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla \
	-Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)
GPULINE_LIBS := -pthread $(shell $(PKG_CONFIG) --libs $(GPULINE_PKGS) 2>/dev/null) -lm
SAN_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

GPULINE_CMD_SRCS := $(wildcard userspace/cmd/*.c)
GPULINE_LIB_SRCS := $(filter-out $(GPULINE_CMD_SRCS),$(wildcard userspace/*/*.c userspace/*/*/*.c))

# A directory with generated sources adds them here, as paths below $(O)/gen, with their rules.
GPULINE_GEN_SRCS :=
GPULINE_GEN_HEADERS := $(O)/gen/errno_names.inc
include $(wildcard userspace/*/build.mk)

# Only glibc has a function that names an errno value.
$(O)/gen/errno_names.inc:
	@mkdir -p $(@D)
	@echo | $(CC) $(CPPFLAGS) -include errno.h -dM -E - >$@.macros
	@sed -n 's/^.define \(E[A-Z0-9]*\) \([0-9][0-9]*\)$$/[\2] = "\1",/p' $@.macros >$@

.PHONY: gpuline-libraries
gpuline-libraries:
	@$(PKG_CONFIG) --exists --print-errors $(GPULINE_PKGS) || { \
		echo "gpuline needs the development files of: $(GPULINE_PKGS)" >&2; exit 1; }

# $(call gpuline_variant,DIRECTORY,FLAGS)
define gpuline_variant
$(1)/obj/%.o: %.c | gpuline-libraries $$(GPULINE_GEN_HEADERS)
	@mkdir -p $$(@D)
	$$(if $$(V),,@echo '  CC      $$@';)$$(CC) $$(GPULINE_CPPFLAGS) $$(CPPFLAGS) \
		$$(GPULINE_CFLAGS) $(2) -MMD -MP -c -o $$@ $$<

$(1)/libgpuline.a: $$(patsubst %.c,$(1)/obj/%.o,$$(GPULINE_LIB_SRCS) $$(GPULINE_GEN_SRCS))
	@rm -f $$@
	$$(if $$(V),,@echo '  AR      $$@';)$$(AR) rcs $$@ $$^

$(1)/gpuline: $$(patsubst %.c,$(1)/obj/%.o,$$(GPULINE_CMD_SRCS)) $(1)/libgpuline.a
	$$(if $$(V),,@echo '  LD      $$@';)$$(CC) $(2) $$(LDFLAGS) -o $$@ $$^ $$(GPULINE_LIBS)

-include $$(patsubst %.c,$(1)/obj/%.d,$$(GPULINE_CMD_SRCS) $$(GPULINE_LIB_SRCS))
endef

$(eval $(call gpuline_variant,$(O),$$(CFLAGS)))
$(eval $(call gpuline_variant,$(O)/san,$$(SAN_FLAGS)))
