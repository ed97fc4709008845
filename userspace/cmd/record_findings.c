// SPDX-License-Identifier: GPL-2.0
/*
 * Ends a recording with the findings of what it wrote. A child process reads the files, so that
 * running out of memory or time, or Ctrl-C, ends only the child.
 */
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cmd/cmd.h"
#include "cmd/record.h"
#include "output/common/phrase.h"
#include "output/report/report.h"
#include "util/os.h"

/* These bound the work for all files together. */
#define MAX_FILES	5
#define MAX_SIZE	(UINT64_C(128) << 20)
#define MAX_SECONDS	10

/* Returns @path as a command needs it, or NULL for the default. */
static const char *argument(const char *path)
{
	return strcmp(path, options_default_input) ? path : NULL;
}

static bool write_findings(const char *path, bool with_name)
{
	const struct filter all = FILTER_ALL;
	struct findings findings;
	struct summary summary;
	struct trace trace = {};

	trace_focus(&trace, path, NULL);
	if (trace_load_frames(&trace, path, &all))
		return false;
	summary_make(&summary, trace.model, &all);
	findings_make(&findings, &summary, &trace.streams, argument(path));
	working_on(NULL, -1);
	if (with_name)
		text_printf(stderr, "gpuline: in %s:\n", path);
	if (findings.list.len || trace.model->jobs.len || trace.streams.list.len)
		findings_write_text(&findings, stderr);
	else
		fputs("The trace has no GPU job and no frame.\n", stderr);
	return true;
}

static bool write_in_child(const char *path, bool with_name, s64 deadline)
{
	s64 left = deadline - os_now();
	pid_t child = left > 0 ? fork() : -1;
	sigset_t none;
	int status;

	if (!child) {
		os_put("1000", AT_FDCWD, "/proc/self/oom_score_adj");
		signal(SIGALRM, SIG_DFL);
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		alarm(left / NSEC_PER_SEC + 1);
		_exit(!write_findings(path, with_name));
	}
	while (child > 0 && waitpid(child, &status, 0) < 0)
		if (errno != EINTR)
			return false;
	return child > 0 && !status;
}

void findings_show(const char *const *paths, u32 count, const struct recorder *recorder,
		   bool with_names)
{
	const struct record_status *status = recorder_status(recorder);
	/* The file is mapped, and its model takes about as much again. */
	u64 room = status->out_of_memory ? 0 : min(status->config->max_memory / 2, MAX_SIZE);
	s64 deadline = os_now() + MAX_SECONDS * NSEC_PER_SEC;
	const struct filter all = FILTER_ALL;
	u32 first = count - min(count, (u32)MAX_FILES);

	if (first)
		text_printf(stderr,
			    "gpuline: for what is in the %u earlier snapshot%s, run 'gpuline report FILE'\n",
			    first, plural(first));
	for (u32 i = first; i < count; i++) {
		struct stat file;

		if (!stat(paths[i], &file) && (u64)file.st_size <= room) {
			room -= file.st_size;
			if (write_in_child(paths[i], with_names, deadline))
				continue;
			/* The child may have left its progress line on the terminal. */
			progress_clear(&(struct progress){ .line_shown = isatty(STDERR_FILENO) });
		}
		text_printf(stderr,
			    "gpuline: to see what is wrong, if anything, run: gpuline report%s\n",
			    phrase_arguments(argument(paths[i]), &all).text);
	}
}
