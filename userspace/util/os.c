// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/os.h"

/* The kernel gives the initial pid namespace this fixed inode number. */
#define INIT_PID_NS_INODE	0xeffffffc
#define MAX_FILE_SIZE		(256 << 20)

/* Returns a path by value. One that does not fit becomes empty, which names no file. */
#define format_path(fmt) ({							\
	struct { char text[PATH_MAX]; } path_;					\
	va_list args_;								\
										\
	va_start(args_, fmt);							\
	if (vsnprintf(path_.text, PATH_MAX, fmt, args_) >= PATH_MAX)		\
		path_.text[0] = '\0';						\
	va_end(args_);								\
	path_;									\
})

int os_open(int dir, int flags, const char *fmt, ...)
{
	int fd = openat(dir, format_path(fmt).text, flags | O_CLOEXEC, 0600);

	return fd < 0 ? -errno : fd;
}

int os_read(struct bytebuf *buf, int dir, const char *fmt, ...)
{
	int fd = os_open(dir, O_RDONLY, "%s", format_path(fmt).text), err;
	u32 start = buf->len;
	char chunk[8192];
	ssize_t len;

	if (fd < 0)
		return fd;
	while ((len = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0 &&
	       buf->len - start <= MAX_FILE_SIZE)
		bytebuf_add(buf, chunk, len);
	err = len < 0 ? -errno : len ? -EFBIG : 0;
	close(fd);
	if (err)
		buf->len = start;
	bytebuf_add(buf, "", 0);
	return err;
}

int os_line(char *line, size_t size, int dir, const char *fmt, ...)
{
	int fd = os_open(dir, O_RDONLY, "%s", format_path(fmt).text), err;
	ssize_t len;

	line[0] = '\0';
	if (fd < 0)
		return fd;
	len = read(fd, line, size - 1);
	err = len < 0 ? -errno : 0;
	close(fd);
	line[max(len, 0)] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return err;
}

int os_number(u64 *value, int dir, const char *fmt, ...)
{
	char line[32], *end;
	int err = os_line(line, sizeof(line), dir, "%s", format_path(fmt).text);
	u64 number;

	if (err)
		return err;
	number = strtoull(line, &end, 0);
	if (end == line)
		return -EINVAL;
	*value = number;
	return 0;
}

int os_link_name(char *name, size_t size, int dir, const char *fmt, ...)
{
	char target[PATH_MAX];
	ssize_t len = readlinkat(dir, format_path(fmt).text, target, sizeof(target) - 1);

	name[0] = '\0';
	if (len < 0)
		return -errno;
	target[len] = '\0';
	snprintf(name, size, "%s", os_basename(target));
	return 0;
}

int os_put(const char *text, int dir, const char *fmt, ...)
{
	int fd = os_open(dir, O_WRONLY, "%s", format_path(fmt).text), err;

	if (fd < 0)
		return fd;
	err = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

bool os_exists(int dir, const char *fmt, ...)
{
	return !faccessat(dir, format_path(fmt).text, F_OK, AT_EACCESS);
}

static int compare_versions(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

char **os_list(int dir, const char *fmt, ...)
{
	int fd = os_open(dir, O_RDONLY | O_DIRECTORY, "%s", format_path(fmt).text);
	VEC(char *) names = {};
	DIR *stream = NULL;

	/* This can also fail for a process that has just exited. */
	while (fd >= 0 && !(stream = fdopendir(fd)) && errno == ENOMEM)
		alloc_failed();
	if (!stream) {
		os_close(&fd);
	} else {
		for (struct dirent *entry; (entry = readdir(stream));)
			if (entry->d_name[0] != '.')
				vec_push(&names, xstrdup(entry->d_name));
		closedir(stream);
	}
	vec_sort(&names, compare_versions);
	vec_push(&names, NULL);
	return names.at;
}

void os_list_free(char ***list)
{
	for (char **name = *list; *name; name++)
		free(*name);
	free(*list);
}

const char *os_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

int os_write_at(int fd, const void *data, size_t len, u64 offset)
{
	for (size_t done = 0; done < len;) {
		ssize_t ret = pwrite(fd, (const char *)data + done, len - done, offset + done);

		if (ret < 0 && errno != EINTR)
			return -errno;
		done += max(ret, 0);
	}
	return 0;
}

void os_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

s64 os_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

struct timespec os_time_until(s64 deadline)
{
	s64 left = max(deadline - os_now(), 0);

	return (struct timespec){ left / NSEC_PER_SEC, left % NSEC_PER_SEC };
}

u64 os_memory_used(void)
{
	const char *resident;
	char line[128];

	os_line(line, sizeof(line), AT_FDCWD, "/proc/self/statm");
	resident = strchr(line, ' ');
	return resident ? strtoull(resident, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

bool os_sees_kernel_pids(void)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) || namespace.st_ino == INIT_PID_NS_INODE;
}
