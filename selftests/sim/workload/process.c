// SPDX-License-Identifier: GPL-2.0
/* Named processes, the messages between them, and time. */
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

struct message {
	struct sim_job job;
	int device;		/* of the job, or -1 */
};

union fd_control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static const char *process_name = "workload";
static struct sim_dev devices[SIM_DEVICES];
static bool opened[SIM_DEVICES];

void die(const char *fmt, ...)
{
	va_list args;

	fprintf(stderr, "gpuline-workload: %s: ", process_name);
	va_start(args, fmt);
	vfprintf(stderr, fmt, args);
	va_end(args);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

int must(int result, const char *what)
{
	if (result < 0)
		die("cannot %s: %s", what, strerror(-result));
	return result;
}

void set_name(const char *name)
{
	process_name = name;
	prctl(PR_SET_NAME, name);
}

const char *own_name(void)
{
	return process_name;
}

const struct sim_dev *gpu(unsigned int index)
{
	if (!opened[index]) {
		int err = sim_open(&devices[index], index);

		if (err == -ENODEV)
			die("there is no test GPU; run 'modprobe gpuline_sim' in a guest");
		must(err, "open the test GPU");
		opened[index] = true;
	}
	return &devices[index];
}

void link_pair(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		must(-errno, "make a socket pair");
}

struct peer spawn(const char *name, void (*body)(int link, void *arg), void *arg)
{
	int ends[2];
	pid_t pid;

	link_pair(ends);
	fflush(stdout);
	pid = fork();
	if (pid < 0)
		must(-errno, "fork");
	close(ends[pid ? 1 : 0]);
	if (pid)
		return (struct peer){ .pid = pid, .name = name, .link = ends[0] };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	set_name(name);
	for (int i = 0; i < SIM_DEVICES; i++) {
		if (opened[i])
			sim_close(&devices[i]);
		opened[i] = false;
	}
	body(ends[1], arg);
	exit(EXIT_SUCCESS);
}

static int reap(const struct peer *peer)
{
	int status;

	while (waitpid(peer->pid, &status, 0) < 0) {
		if (errno != EINTR)
			must(-errno, "wait for a child");
	}
	close(peer->link);
	return status;
}

void join(const struct peer *peer)
{
	if (reap(peer))
		die("%s failed", peer->name);
}

void join_all(const struct peer *peers, size_t count)
{
	siginfo_t info;

	for (size_t left = count; left; left--) {
		if (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT))
			must(-errno, "wait for a child");
		for (size_t i = 0; i < count; i++) {
			if (peers[i].pid == info.si_pid)
				join(&peers[i]);
		}
	}
}

void kill_and_join(const struct peer *peer)
{
	kill(peer->pid, SIGKILL);
	if (!WIFSIGNALED(reap(peer)))
		die("%s ended before it was killed", peer->name);
}

static void send_message(int link, struct message message)
{
	struct iovec iov = { &message, sizeof(message) };
	struct msghdr msg = { .msg_iov = &iov, .msg_iovlen = 1 };
	union fd_control control = {};

	if (message.job.fence.fd >= 0) {
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		control.header.cmsg_len = CMSG_LEN(sizeof(int));
		memcpy(CMSG_DATA(&control.header), &message.job.fence.fd, sizeof(int));
		msg.msg_control = &control;
		msg.msg_controllen = sizeof(control);
	}
	if (sendmsg(link, &msg, MSG_NOSIGNAL) < 0)
		must(-errno, "send to another process");
}

struct sim_job receive_job(int link)
{
	struct message message;
	struct iovec iov = { &message, sizeof(message) };
	union fd_control control = {};
	struct msghdr msg = {
		.msg_iov = &iov,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	struct sim_fence *fence = &message.job.fence;

	if (recvmsg(link, &msg, MSG_CMSG_CLOEXEC) != sizeof(message) || msg.msg_flags & MSG_CTRUNC)
		die("another process of the workload has failed");

	/* Only its maker can signal a foreign fence. */
	*fence = (struct sim_fence){ -1, fence->context, fence->seqno, .owner_fd = -1 };
	if (msg.msg_controllen)
		memcpy(&fence->fd, CMSG_DATA(&control.header), sizeof(int));
	message.job.dev = message.device < 0 ? NULL : gpu(message.device);
	return message.job;
}

void send_job(int link, const struct sim_job *job)
{
	send_message(link, (struct message){ *job, (int)job->dev->index });
}

void send_fence(int link, const struct sim_fence *fence)
{
	send_message(link, (struct message){ .job.fence = *fence, .device = -1 });
}

struct sim_fence receive_fence(int link)
{
	return receive_job(link).fence;
}

void send_go(int link)
{
	send_fence(link, &(struct sim_fence){ .fd = -1 });
}

void receive_go(int link)
{
	receive_job(link);
}

s64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void sleep_ns(s64 ns)
{
	nanosleep(&(struct timespec){ ns / NSEC_PER_SEC, ns % NSEC_PER_SEC }, NULL);
}

void spin_ns(s64 ns)
{
	s64 end = now_ns() + ns;

	/* QEMU is slow to read the clock when it counts instructions. */
	while (now_ns() < end)
		for (int i = 0; i < 1000; i++)
			asm volatile("");
}

void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		must(-errno, "stay on one CPU");
}

void become_real_time(void)
{
	struct sched_param param = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		must(-errno, "become a real-time task");
}
