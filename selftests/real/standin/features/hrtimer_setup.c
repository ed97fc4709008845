// SPDX-License-Identifier: GPL-2.0
/* A timer gets its function when it is set up. */
#include <linux/hrtimer.h>

typeof(hrtimer_setup) *feature;
