// SPDX-License-Identifier: GPL-2.0
/* What "gpuline doctor" says of each GPU's driver. A guest tests one that holds the scheduler. */
#include "kselftest_harness.h"

#include "record/host/check.h"

TEST(each_kind_of_driver)
{
	static const struct {
		const char *driver;
		enum check_status verdict;
		const char *found, *fix;
	} cases[] = {
		{ "panfrost", CHECK_OK, "gpu0: panfrost uses the DRM scheduler", "" },
		{ "xe", CHECK_OK, "its firmware decides what runs", "" },
		{ "virtio_gpu", CHECK_OK, "gpu0: virtio_gpu's own events show its jobs", "" },
		{ "xen", CHECK_LIMITED, "gpu0: xen does not use", "can still be recorded" },
		{ NULL, CHECK_LIMITED, "gpu0 names no driver", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct check check;
		bool passed = check_driver(&check, "gpu0", cases[i].driver);

		EXPECT_EQ(cases[i].verdict, check.verdict);
		EXPECT_EQ(cases[i].verdict == CHECK_OK, passed);
		EXPECT_NE(NULL, strstr(check.found, cases[i].found))
			TH_LOG("%s", check.found);
		EXPECT_NE(NULL, strstr(check.fix, cases[i].fix));
		EXPECT_EQ(!*cases[i].fix, !*check.fix);
	}
}

TEST_HARNESS_MAIN
