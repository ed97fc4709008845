# SPDX-License-Identifier: GPL-2.0
# Generates the sources for the HTML page and the Perfetto encoder.

PROTOC_C ?= protoc-c

GPULINE_GEN_SRCS += $(O)/gen/perfetto.pb-c.c
GPULINE_GEN_HEADERS += $(O)/gen/perfetto.pb-c.h $(O)/gen/page.inc
GPULINE_PKGS += libprotobuf-c
GPULINE_LIBS += $(shell $(PKG_CONFIG) --libs libprotobuf-c 2>/dev/null)

$(O)/gen/%.pb-c.c $(O)/gen/%.pb-c.h: userspace/output/timeline/%.proto
	@mkdir -p $(@D)
	$(if $(V),,@echo '  PROTOC  $@';)$(PROTOC_C) --proto_path=$(<D) --c_out=$(@D) $<

PAGE_DIR := userspace/output/timeline/page

# Turn the page into a C array. The form feed that marks where the data goes becomes a NUL.
$(O)/gen/page.inc: $(wildcard $(PAGE_DIR)/*)
	@mkdir -p $(@D)
	$(if $(V),,@echo '  GEN     $@';)awk -v dir=$(PAGE_DIR) -f $(PAGE_DIR)/inline.awk \
		$(PAGE_DIR)/index.html >$(@D)/page.html
	@tr '\f' '\000' <$(@D)/page.html | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

# Debian's eslint keeps its modules where only Debian's own node looks.
.PHONY: lint-page
lint-page:
	tsc --project $(PAGE_DIR)
	NODE_PATH=/usr/share/nodejs eslint --format unix $(PAGE_DIR) selftests/viewer
	tidy -quiet -errors --drop-empty-elements no $(PAGE_DIR)/index.html
