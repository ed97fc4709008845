# SPDX-License-Identifier: GPL-2.0
# The programs of the real stack's guest. selftests/vm/run sets REAL_ROOT to that guest's root.

.PHONY: real-programs
real-programs: $(O)/gpuline $(O)/gpuline-offscreen $(O)/gpuline-heavy.so

# Only EGL and GLES come from that root: its C library may be too new for the compiler's.
$(O)/gpuline-offscreen: selftests/real/offscreen.c
	$(call say,CC)$(CC) $(GPULINE_CFLAGS) $(CFLAGS) -idirafter $(REAL_ROOT)/usr/include -o $@ $< \
		$(addprefix $(REAL_ROOT)/usr/lib/aarch64-linux-gnu/,libEGL.so libGLESv2.so) \
		-Wl,--allow-shlib-undefined

$(O)/gpuline-heavy.so: selftests/real/heavy.c
	$(call say,CC)$(CC) $(GPULINE_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $<
