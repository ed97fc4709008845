// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include "record/host/process.h"
#include "util/os.h"

static bool id_from_environment(const char *variable, u32 *id)
{
	struct span text = span_of(getenv(variable) ?: "");
	u64 value = UINT32_MAX;

	span_eat_u64(&text, &value);
	*id = value;
	return !text.len && value < UINT32_MAX;
}

static bool sudo_ids(uid_t *uid, gid_t *gid)
{
	return !geteuid() && id_from_environment("SUDO_UID", uid) &&
	       id_from_environment("SUDO_GID", gid) && *uid;
}

void sudo_chown(int fd)
{
	uid_t uid;
	gid_t gid;

	/* Ignore failure: the file system has no owners, or maps root to another user. */
	if (sudo_ids(&uid, &gid) && fchown(fd, uid, gid))
		errno = 0;
}

/* Returns the nearest ancestor that is sudo and runs as root, or 0. */
static pid_t find_sudo(void)
{
	for (pid_t pid = getppid(); pid > 1;) {
		char line[512], *name, *rest;
		struct stat process;
		int dir = os_open(AT_FDCWD, O_PATH, "/proc/%d", pid);
		bool as_root = dir >= 0 && !fstat(dir, &process) && !process.st_uid;

		os_line(line, sizeof(line), dir, "stat");
		os_close(&dir);
		name = strchr(line, '(');
		rest = strrchr(line, ')');
		if (!name || !rest || strlen(rest) < sizeof(") S 1") - 1)
			break;
		*rest = '\0';
		if (as_root && (!strcmp(name, "(sudo") || !strcmp(name, "(sudo-rs")))
			return pid;
		pid = strtol(rest + strlen(") S "), NULL, 10);
	}
	return 0;
}

/*
 * sudo strips what a graphical program needs, such as WAYLAND_DISPLAY, but /proc still shows the
 * environment that sudo itself began with. The strings become the environment, and are never freed.
 */
static void restore_environment(const struct passwd *user)
{
	static const char *const of_sudo[] = {
		"SUDO_UID", "SUDO_GID", "SUDO_USER", "SUDO_COMMAND", "SUDO_HOME", "SUDO_TTY",
		"MAIL",
	};
	static struct bytebuf original;
	pid_t sudo = find_sudo();

	for (u32 i = 0; i < ARRAY_SIZE(of_sudo); i++)
		unsetenv(of_sudo[i]);
	if (user) {
		setenv("HOME", user->pw_dir, 1);
		setenv("SHELL", user->pw_shell, 1);
		setenv("USER", user->pw_name, 1);
		setenv("LOGNAME", user->pw_name, 1);
	}
	if (!sudo || os_read(&original, AT_FDCWD, "/proc/%d/environ", sudo))
		return;
	for (size_t at = 0; at < original.len; at += strlen(original.at + at) + 1)
		if (strchr(original.at + at, '='))
			putenv(original.at + at);
}

int sudo_become_user(void)
{
	const struct passwd *user;
	uid_t uid;
	gid_t gid;

	if (!sudo_ids(&uid, &gid))
		return 0;
	user = getpwuid(uid);
	/* Looking up groups may load libraries, so do it before taking the user's environment. */
	if (user ? initgroups(user->pw_name, gid) : setgroups(1, &gid))
		return -errno;
	restore_environment(user);
	return setresgid(gid, gid, gid) || setresuid(uid, uid, uid) ? -errno : 0;
}
