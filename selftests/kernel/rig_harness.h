/* SPDX-License-Identifier: GPL-2.0 */
/* kselftest's harness, with the rig started for each test. Include it once in a program. */
#ifndef RIG_HARNESS_H
#define RIG_HARNESS_H

#include "kselftest_harness.h"
#include "rig.h"

static void __attribute__((constructor)) create_rig(void)
{
	rig_create();
}

/* The harness gives a fixture global functions. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

FIXTURE(gpu) {};

FIXTURE_SETUP(gpu)
{
	rig_start();
}

/* All that a test made goes with its process. */
FIXTURE_TEARDOWN(gpu) {}

/* The harness's own limit is too short for a debug kernel on an emulated CPU. */
#define RIG_TEST(name) TEST_F_TIMEOUT(gpu, name, 300)

#endif
