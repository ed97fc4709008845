# SPDX-License-Identifier: GPL-2.0
# Installing, and the release tarball.

.PHONY: install uninstall dist kselftest-install
.PHONY: modules modules_install test-modules test-modules_install

prefix ?= /usr/local
bindir ?= $(prefix)/bin
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
docdir ?= $(datadir)/doc/gpuline
completiondir ?= $(datadir)/bash-completion/completions
INSTALL ?= install

MAN_PAGES := $(patsubst Documentation/man/%.rst,%.1,$(wildcard Documentation/man/gpuline*.rst))
DOCS := CHANGELOG.md $(wildcard Documentation/*.rst Documentation/*.png)

# The tarball has the man pages ready-made, so that it needs no Sphinx.
ifneq ($(wildcard man/gpuline.1),)
man_from := man
else ifneq ($(shell command -v $(SPHINXBUILD)),)
man_from := $(O)/man
all: man
endif

install: all
	$(INSTALL) -D -m 755 $(O)/gpuline "$(DESTDIR)$(bindir)/gpuline"
	$(INSTALL) -D -m 644 include/uapi/linux/gpuline.h "$(DESTDIR)$(includedir)/linux/gpuline.h"
	$(INSTALL) -D -m 644 userspace/gpuline.bash "$(DESTDIR)$(completiondir)/gpuline"
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(docdir)" $(DOCS)
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(docdir)/examples" samples/job-latency.c
ifdef man_from
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(mandir)/man1" $(addprefix $(man_from)/,$(MAN_PAGES))
else
	@echo "no man pages were installed: they need $(SPHINXBUILD), from python3-sphinx" >&2
endif

uninstall:
	rm -f "$(DESTDIR)$(bindir)/gpuline" "$(DESTDIR)$(includedir)/linux/gpuline.h" \
		"$(DESTDIR)$(completiondir)/gpuline" $(MAN_PAGES:%="$(DESTDIR)$(mandir)/man1/%") \
		$(patsubst %,"$(DESTDIR)$(docdir)/%",$(notdir $(DOCS)) examples/job-latency.c)

# $(call kbuild,DIRECTORY,TARGET). To kbuild, O= would name the kernel's own output.
kbuild = $(MAKE) -C $(KDIR) M=$(abspath $(1)) O= $(2)

define link_modules
@test -f $(KDIR)/Makefile || { \
	echo "no kernel headers in $(KDIR); install them, or set KDIR" >&2; exit 1; }
@scripts/link-modules $(1)
endef

modules:
	$(call link_modules,$(O)/module)
	+$(call kbuild,$(O)/module/src,modules)

modules_install: modules
	+$(call kbuild,$(O)/module/src,modules_install)
	$(depmod)

test-modules:
	$(call link_modules,$(O)/test-modules)
	+$(call kbuild,$(O)/test-modules,modules)

test-modules_install: test-modules
	+$(call kbuild,$(O)/test-modules,modules_install)
	$(depmod)

# kbuild skips depmod without a System.map, which distributions' headers lack.
depmod = PATH=$$PATH:/usr/sbin:/sbin depmod $(addprefix -b ,$(INSTALL_MOD_PATH)) \
	$$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)

# What a kernel tree's own "make kselftest-install TARGETS=gpuline" would leave.
kselftest_path = $(abspath $(or $(INSTALL_PATH),$(O)/kselftest_install))
collection = $(MAKE) -C selftests O=$(abspath $(O)) KERNEL_TOOLS=$(abspath $(KERNEL_TOOLS))

kselftest-install: | $(KERNEL_TOOLS)
	+$(collection) install INSTALL_PATH=$(kselftest_path)/gpuline
	cp -R $(KSELFTEST)/kselftest $(KSELFTEST)/run_kselftest.sh $(kselftest_path)
	+$(collection) -s emit_tests COLLECTION=gpuline >$(kselftest_path)/kselftest-list.txt

DIST := gpuline-$(GPULINE_VERSION)

dist: man
	git archive --prefix=$(DIST)/man/ $(MAN_PAGES:%=--add-file=$(O)/man/%) --prefix=$(DIST)/ \
		-o $(O)/$(DIST).tar.gz HEAD
	@echo "wrote $(O)/$(DIST).tar.gz from the last commit"
