// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "record/host/process.h"
#include "util/os.h"

/*
 * Priority alone is not enough. It counts only within a cgroup or an autogroup, and even an idle
 * task that gets the CPU keeps it until the next tick. So a timer ends each slice with a sleep.
 */
#define SLICE_NS	100000
#define REST_NS		50000
/* A rest that takes longer shows that another task has the CPU. It is repeated up to this often. */
#define LATE_NS		300000
#define MAX_RESTS	8
#define SLICE_SIGNAL	SIGURG

/* The guard lowers the priority again when no buffer has filled for this long. */
#define CALM_MS		500
/* This is how long the guard leaves a raised worker alone with the buffers. */
#define CATCH_UP_MS	10
/* A worker that is stuck for longer would not save in time, or stop when it is told to. */
#define PATIENCE_NS	NSEC_PER_SEC

/* The kernel's IOPRIO_WHO_PROCESS, IOPRIO_CLASS_SHIFT, and the usual best-effort priority. */
#define IO_OF_THREAD	1
#define IO_CLASS_SHIFT	13
#define IO_USUAL	(2 << IO_CLASS_SHIFT | 4)

/* This is static because the signal handler needs it. */
static struct {
	bool on;
	pthread_t worker, guard;
	int usual_policy, low_policy;
	clockid_t cpu_time;	/* the worker's */
	timer_t timer;
	struct pollfd *set;
	u32 count;
	int stop[2];		/* a pipe; closing it ends the guard */
	atomic_bool raised, has_waited;
} pace = { .raised = true };

static void set_timer(long ns)
{
	if (pace.on)
		timer_settime(pace.timer, 0, &(struct itimerspec){ .it_value.tv_nsec = ns }, NULL);
}

/* Rests, and begins the next slice. This is the signal's handler too. */
static void rest(int number)
{
	s64 began = 0;
	int saved = errno;

	for (int i = 0; i < MAX_RESTS && !pace.raised && os_now() - began > LATE_NS; i++) {
		began = os_now();
		nanosleep(&(struct timespec){ 0, REST_NS }, NULL);
	}
	if (!pace.raised)
		set_timer(SLICE_NS);
	errno = saved;
}

static void set_policy(int policy)
{
	pace.raised = policy != pace.low_policy;
	pthread_setschedparam(pace.worker, policy, &(struct sched_param){ policy == SCHED_FIFO });
}

/* Gives the worker @policy, and waits for it to catch up. Returns false if it did not run. */
static bool let_run(int policy)
{
	struct timespec before, after;

	set_policy(policy);
	clock_gettime(pace.cpu_time, &before);
	poll(pace.set, 1, CATCH_UP_MS);
	clock_gettime(pace.cpu_time, &after);
	set_policy(pace.usual_policy);
	return before.tv_nsec != after.tv_nsec;
}

/* The guard must not allocate or print, because a starved worker could be holding the lock. */
static void *guard(void *unused)
{
	s64 waited = os_now();
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	for (bool filling = false; !poll(pace.set, 1, 0);) {
		if (atomic_exchange(&pace.has_waited, false))
			waited = os_now();
		set_policy(filling || os_now() - waited >= PATIENCE_NS ? pace.usual_policy :
									 pace.low_policy);
		/*
		 * Before Linux 6.6, a raised task still owes 341 times what it ran at SCHED_IDLE,
		 * and waits until it has paid. Only another class gets round that.
		 */
		if (filling && !let_run(pace.usual_policy))
			let_run(SCHED_FIFO);
		filling = poll(pace.set, pace.count, CALM_MS);
	}
	set_policy(pace.usual_policy);
	return NULL;
}

bool pace_start(struct pollfd *set, u32 count)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SLICE_SIGNAL };
	struct sigaction action = { .sa_handler = rest, .sa_flags = SA_RESTART };
	int nice = getpriority(PRIO_PROCESS, 0), io = syscall(SYS_ioprio_get, IO_OF_THREAD, 0);
	bool may_rise;

	pace.worker = pthread_self();
	pthread_getcpuclockid(pace.worker, &pace.cpu_time);
	pace.set = set;
	pace.count = count;
	pthread_getschedparam(pace.worker, &pace.usual_policy, &(struct sched_param){});
	if (pace.usual_policy & ~SCHED_RESET_ON_FORK)
		return true;
	if (timer_create(CLOCK_MONOTONIC, &event, &pace.timer) || pipe2(pace.stop, O_CLOEXEC))
		return false;
	*set = (struct pollfd){ pace.stop[0] };
	sigaction(SLICE_SIGNAL, &action, NULL);
	pace_allow_rest(true);
	/* Otherwise the disk's priority would follow the CPU's, and raising that would not help. */
	syscall(SYS_ioprio_set, IO_OF_THREAD, 0, io >> IO_CLASS_SHIFT ? io : IO_USUAL);

	/* Leaving SCHED_IDLE takes the same right as a lower nice value, which the guard keeps. */
	may_rise = !setpriority(PRIO_PROCESS, 0, nice - 1);
	pace.low_policy = pace.usual_policy | (may_rise ? SCHED_IDLE : SCHED_BATCH);
	pace.on = !pthread_create(&pace.guard, NULL, guard, NULL);
	setpriority(PRIO_PROCESS, 0, nice);
	return pace.on && may_rise;
}

int pace_wait(struct pollfd *set, u32 count, s64 deadline)
{
	struct timespec timeout = os_time_until(deadline);
	int ready;

	set_timer(0);
	ready = ppoll(set, count, &timeout, NULL);
	pace.has_waited = true;
	rest(0);
	return ready;
}

void pace_allow_rest(bool allow)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SLICE_SIGNAL);
	pthread_sigmask(allow ? SIG_UNBLOCK : SIG_BLOCK, &set, NULL);
}

void pace_stop(void)
{
	if (!pace.on)
		return;
	pace.on = false;
	timer_delete(pace.timer);
	close(pace.stop[1]);
	pthread_join(pace.guard, NULL);
	close(pace.stop[0]);
}
