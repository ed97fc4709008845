// SPDX-License-Identifier: GPL-2.0
/* What is turned into a trace before it is read: compressed files, archives and spools. */
#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "trace/spool.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct loaded loaded;
	char path[32];
	ssize_t written;
	int fd;

	if (span_starts((struct span){ (const char *)data, size }, SPOOL_MAGIC))
		return fuzz_memory(data, size);

	fd = memfd_create("trace", 0);
	written = write(fd, data, size);
	assert(written == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	loaded_from_path(&loaded, path);
	loaded_free(&loaded);
	close(fd);
	return 0;
}
