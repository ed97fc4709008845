# SPDX-License-Identifier: GPL-2.0
# The program that contends its own mmap_lock. The rule for the object is the decoder's.

$(O)/gpuline-faults: $(O)/obj/selftests/locks/faults.o
	$(call say,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -pthread
