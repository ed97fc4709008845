// SPDX-License-Identifier: GPL-2.0
/*
 * What the decoder is timed against. Both count the records of a trace.dat and do nothing else:
 * "tracecmd" in time order through libtracecmd, "kbuffer" page by page in a mapped version 6 file.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <trace-cmd/trace-cmd.h>
#include <traceevent/kbuffer.h>

#include "user/gen.h"

#define PAGE_BYTES	4096

static int count_record(struct tracecmd_input *input, struct tep_record *record, int cpu,
			void *count)
{
	++*(u64 *)count;
	return 0;
}

static u64 count_with_tracecmd(const char *path)
{
	struct tracecmd_input *input = tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	u64 count = 0;

	if (input) {
		tracecmd_iterate_events(input, NULL, 0, count_record, &count);
		tracecmd_close(input);
	}
	return count;
}

static u64 count_with_kbuffer(const char *path)
{
	struct kbuffer *walk = kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE);
	int fd = open(path, O_RDONLY);
	unsigned long long time;
	u64 first, count = 0;
	char *file, *index;
	struct stat st;

	if (!walk || fd < 0 || fstat(fd, &st))
		return 0;
	file = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	index = file == MAP_FAILED ? NULL : memmem(file, st.st_size, "flyrecord", 10);
	if (!index)
		return 0;
	memcpy(&first, index + 10, sizeof(first));
	for (char *page = file + first; page < file + st.st_size; page += PAGE_BYTES) {
		kbuffer_load_subbuffer(walk, page);
		for (void *at = kbuffer_read_event(walk, &time); at; at = kbuffer_next_event(walk,
											     &time))
			count++;
	}
	kbuffer_free(walk);
	return count;
}

int main(int argc, char **argv)
{
	u64 count;

	if (argc != 3) {
		fputs("usage: peers tracecmd|kbuffer FILE\n", stderr);
		return 2;
	}
	count = strcmp(argv[1],
		       "kbuffer") ? count_with_tracecmd(argv[2]) : count_with_kbuffer(argv[2]);
	printf("%" PRIu64 "\n", count);
	return !count;
}
