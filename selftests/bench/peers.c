// SPDX-License-Identifier: GPL-2.0
/*
 * What the decoder is timed against. Both count the records of a trace.dat and do nothing else:
 * "tracecmd" in time order through libtracecmd, "kbuffer" page by page in a mapped version 6 file.
 * Given a field of /proc/PID/status and a command, this instead prints that field's peak.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <trace-cmd/trace-cmd.h>
#include <traceevent/kbuffer.h>
#include <unistd.h>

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

/* The kernel keeps no peak of anonymous memory alone, so this looks every millisecond. */
static u64 peak_of(const char *field, char **command)
{
	char path[64], line[256];
	pid_t pid = fork();
	u64 peak = 0;
	int status = 1;

	if (!pid) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execvp(*command, command);
		_exit(127);
	}
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	while (pid > 0 && !waitpid(pid, &status, WNOHANG)) {
		FILE *file = fopen(path, "r");

		while (file && fgets(line, sizeof(line), file))
			if (!strncmp(line, field, strlen(field)))
				peak = max(peak, (u64)strtoull(line + strlen(field) + 1, NULL, 10));
		if (file)
			fclose(file);
		usleep(1000);
	}
	return status ? 0 : peak * 1024;
}

int main(int argc, char **argv)
{
	u64 count;

	if (argc < 3) {
		fputs("usage: peers tracecmd|kbuffer FILE, or peers FIELD COMMAND...\n", stderr);
		return 2;
	}
	if (!strcmp(argv[1], "kbuffer"))
		count = count_with_kbuffer(argv[2]);
	else if (!strcmp(argv[1], "tracecmd"))
		count = count_with_tracecmd(argv[2]);
	else
		count = peak_of(argv[1], argv + 2);
	printf("%" PRIu64 "\n", count);
	return !count;
}
