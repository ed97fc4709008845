# SPDX-License-Identifier: GPL-2.0
#
# Finds out what a kernel has by compiling: stable and vendor kernels backport
# interfaces, so a version number says little. A Kbuild file sets
#
#   features-dir    a directory of small C files, relative to that Kbuild file
#   features-users  the objects that include "features.h"
#
# and includes this one. features.h defines HAVE_FOO if foo.c compiles.

features-h := $(obj)/features.h
features-cflags = $(filter-out -Wp$(comma)-M%,$(c_flags)) -Wno-error -fsyntax-only

# The release is part of the command, so that another kernel is asked afresh.
quiet_cmd_features = PROBE   $@
      cmd_features = { \
	echo '/* Generated for $(KERNELRELEASE) */'; \
	for file in $(filter %.c,$^); do \
		$(CC) $(features-cflags) $$file 2>/dev/null || continue; \
		echo "$(pound)define HAVE_$$(basename $$file .c | tr a-z A-Z) 1"; \
	done; } >$@

$(features-h): $(sort $(wildcard $(src)/$(features-dir)/*.c)) \
		$(wildcard $(objtree)/Module.symvers) FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(features-users)): $(features-h)

ccflags-y += -I$(obj)
targets += features.h
