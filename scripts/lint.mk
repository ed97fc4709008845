# SPDX-License-Identifier: GPL-2.0
# "make lint". Each file has a stamp, so a second run checks only what changed.

.PHONY: lint lint-files lint-modules lint-python

FILES ?= $(patsubst ./%,%,$(shell find . \( -name .git -o -path ./build -o -path ./$(O) \) -prune \
	-o -type f ! -name '*.mod.c' -print))
lint_files := $(if $(filter lint-files,$(MAKECMDGOALS)),$(FILES))

lint_c := $(filter %.c %.h,$(lint_files))
lint_shell := $(if $(lint_files),$(sort $(filter %.sh %.bash,$(lint_files)) \
	$(shell awk 'FNR == 1 && /^.!.*sh$$/ { print FILENAME } { nextfile }' $(lint_files))))
# A module's source includes a header that only the kernel has.
lint_module := $(filter kernel/% include/%,$(lint_c)) $(if $(filter selftests/%,$(lint_c)),\
	$(shell grep -lE '^.include <(drm/drm_[a-z]*v|drm/gpu_sch|linux/(module|slab|dma-fence)\.h)' \
		$(filter selftests/%,$(lint_c))))
lint_module += $(filter selftests/sim/driver/% selftests/sim/kms/% selftests/locks/% selftests/real/standin/%,\
	$(lint_c))
# What is in selftests/musl conflicts with glibc's headers.
lint_program := $(filter %.c,$(filter-out $(lint_module) selftests/musl/%,$(lint_c)))
L := $(O)/lint

lint:
	@scripts/packages build guest lint
	@$(MAKE) -s -k $(parallel) -Otarget lint-files
	@echo "lint: clean"

lint-files: $(if $(strip $(lint_module)),lint-modules) $(lint_c:%=$(L)/%.checkpatch) \
	$(lint_program:%=$(L)/%.tidy) $(lint_shell:%=$(L)/%.shellcheck) \
	$(if $(filter %.py,$(lint_files)),lint-python) \
	$(if $(filter userspace/output/%.js,$(lint_files)),lint-page)
	@scripts/check-spdx $(lint_files)

lint-python:
	@mypy --strict --ignore-missing-imports --no-error-summary --cache-dir=$(L)/mypy \
		$(filter %.py,$(lint_files))

# sparse only warns unless told otherwise.
lint-modules:
	@O=$(L) selftests/vm/build -k 6.12 --modules W=1 KCFLAGS=-Werror C=2 CF=-Wsparse-error \
		CONFIG_GPULINE_STANDIN=m

# checkpatch takes "VEC(type) name" for a cast, so it gets a copy that spells a type.
# It runs among the copies, since it leaves a cache where it runs.
$(L)/%.checkpatch: % $(L)/.checkpatch.conf | $(KERNEL_TOOLS)
	@mkdir -p $(@D)
	@sed -E '/^.define/!s/\bVEC\([^()]*\) /struct vec /' $< >$(L)/$<
	@cd $(L) && $(abspath $(KERNEL_TOOLS))/scripts/checkpatch.pl --root=. $(checkpatch_flags) \
		--file $<
	@touch $@

$(L)/.checkpatch.conf: .checkpatch.conf
	@mkdir -p $(L)/include
	@cp $< $@

# These ask for what only the kernel has.
$(L)/userspace/% $(L)/selftests/% $(L)/samples/%: checkpatch_flags = $(addprefix --ignore ,\
	PREFER_KERNEL_TYPES PREFER_DEFINED_ATTRIBUTE_MACRO BIT_MACRO STRCPY STRNCPY STRLCPY \
	VOLATILE CAMELCASE SSCANF_TO_KSTRTO NAKED_SSCANF PREFER_FALLTHROUGH MINMAX)
# A macro for two entries of a table cannot have parentheses.
$(L)/userspace/input/dialects/%: checkpatch_flags += --ignore COMPLEX_MACRO
# Trace events have a layout of their own.
$(L)/include/trace/%: checkpatch_flags = --ignore PARENTHESIS_ALIGNMENT,OPEN_ENDED_LINE

$(L)/%.tidy: % .clang-tidy | $(KERNEL_TOOLS) $(GPULINE_GEN_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(TEST_CPPFLAGS) $(TEST_CFLAGS) -O2 -Werror -MMD -MP -MT $@ -MF $@.d \
		-S -o /dev/null $<
	@clang-tidy --quiet $(tidy_flags) $< -- $(TEST_CPPFLAGS) $(TEST_CFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=25000 >$@.log 2>&1 || \
		{ grep 'error: ' $@.log; echo "  the details are in $@.log"; exit 1; }
	@touch $@

# The harness ends a test with abort(), which the analyzer takes for leaks, and its
# macros end in a semicolon.
$(L)/selftests/%: tidy_flags = --checks=-clang-analyzer-*,-bugprone-suspicious-semicolon

$(L)/%.shellcheck: % .shellcheckrc
	@mkdir -p $(@D)
	@shellcheck --format=gcc $<
	@touch $@

-include $(lint_program:%=$(L)/%.tidy.d)
