# SPDX-License-Identifier: GPL-2.0
# The man pages and the manual. Included from the top of the tree.

.PHONY: man html events-doc

SPHINXBUILD ?= sphinx-build

# $(call sphinx,BUILDER,SOURCE DIRECTORY,OPTIONS)
define sphinx
@command -v $(SPHINXBUILD) >/dev/null || { echo "the $(1) pages are made by $(SPHINXBUILD):" \
	"install python3-sphinx, or set SPHINXBUILD" >&2; exit 1; }
@echo '  SPHINX  $(O)/$(1)'
@PYTHONDONTWRITEBYTECODE=1 $(SPHINXBUILD) -q -E -W --keep-going -b $(1) -c Documentation \
	-D version=$(GPULINE_VERSION) -D release=$(GPULINE_VERSION) $(3) \
	-d $(O)/doctrees/$(1) $(2) $(O)/$(1)
endef

man: $(O)/man/gpuline.1

$(O)/man/gpuline.1: $(wildcard Documentation/man/*) Documentation/conf.py
	$(call sphinx,man,Documentation/man,-D root_doc=gpuline)
	@touch $@

# The kernel's own kernel-doc extracts the descriptions of the module's exported functions.
html: | $(KERNEL_TOOLS)
	$(call sphinx,html,Documentation,-D kerneldoc_program=$(KERNEL_TOOLS)/scripts/kernel-doc)

# The page is committed so that it can be read in a checkout. A test fails if it is stale.
events-doc:
	@page=$$(python3 Documentation/sphinx/events.py) && \
		printf '%s\n' "$$page" >Documentation/events.rst
