# SPDX-License-Identifier: GPL-2.0
# The test GPU's client library and workload.  Included from the top of the tree.

O ?= build

SIM_CLIENT_SRCS := $(wildcard selftests/sim/client/*.c)
