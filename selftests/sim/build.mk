# SPDX-License-Identifier: GPL-2.0
# The test GPU's client library and programs. Included from the top of the tree.

O ?= build

SIM_CLIENT_SRCS := $(wildcard selftests/sim/client/*.c)
SIM_WORKLOAD_SRCS := $(wildcard selftests/sim/workload/*.c) $(SIM_CLIENT_SRCS) \
	userspace/util/span.c userspace/util/units.c

# The rule for the objects is the decoder's, in userspace/build.mk.
$(O)/gpuline-workload: $(SIM_WORKLOAD_SRCS:%.c=$(O)/obj/%.o)
	$(if $(V),,@echo '  LD      $@';)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm -pthread

$(O)/gpuline-flipper: $(patsubst %.c,$(O)/obj/%.o,selftests/sim/flipper.c $(SIM_CLIENT_SRCS))
	$(if $(V),,@echo '  LD      $@';)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

-include $(O)/obj/selftests/sim/flipper.d
-include $(patsubst %.c,$(O)/obj/%.d,$(filter selftests/%,$(SIM_WORKLOAD_SRCS)))
