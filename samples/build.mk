# SPDX-License-Identifier: GPL-2.0
# The example program. It sees the public header, and nothing of the decoder.

$(O)/job-latency: samples/job-latency.c include/uapi/linux/gpuline.h | gpuline-libraries
	@mkdir -p $(@D)
	$(if $(V),,@echo '  CC      $@';)$(CC) -Iinclude/uapi $(GPULINE_PKG_CFLAGS) $(CPPFLAGS) \
		$(GPULINE_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
		$$($(PKG_CONFIG) --libs libtracefs libtraceevent)

all programs: $(O)/job-latency
