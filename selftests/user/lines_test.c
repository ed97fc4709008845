// SPDX-License-Identifier: GPL-2.0
/* Single lines, as each tool prints them, and the events that they become. */
#include <linux/gpuline.h>
#include <uchar.h>

#include "kselftest_harness.h"

#include "input/input.h"

#define HEAD	"game-57 [001] ..... 2.000000: "
#define END	"\n"

FIXTURE(lines) {
	struct names *names;
	struct diag diag;
	struct event event;	/* the last that is not about a task */
	struct event_task task;
	u32 count;
};

FIXTURE_SETUP(lines)
{
	self->names = names_new();
}

FIXTURE_TEARDOWN(lines)
{
	names_free(self->names);
	diag_free(&self->diag);
}

static void take(void *context, const struct event *event)
{
	FIXTURE_DATA(lines) * self = context;

	if (event->type == EVENT_TASK) {
		self->task = event->task;
		return;
	}
	self->event = *event;
	self->count++;
}

/* Returns how many events the text produces. */
static u32 parse_bytes(FIXTURE_DATA(lines) * self, const void *text, size_t size)
{
	struct span memory = { text, size };
	struct input_config config = { self->names, &self->diag, EVENTS_ALL, .memory = &memory };
	struct input *input;

	self->count = 0;
	if (!input_open(&input, "text", &config))
		input_read(input, &(struct event_sink){ take, self });
	input_close(input);
	return self->count;
}

static u32 parse(FIXTURE_DATA(lines) * self, const char *text)
{
	return parse_bytes(self, text, strlen(text));
}

#define NAME(number)	(names_get(self->names, number) ?: "")

TEST_F(lines, origins)
{
	static const struct {
		const char *head, *comm;
		s32 pid, tgid, cpu;
		s64 time;
		bool in_irq;
	} cases[] = {
		{ "  a b-7  [012] d.h2.  1.000002: ", "a b", 7, -1, 12, 1000002000, true },
		{ "a-7 (    5) [1234] ..s1 1.000002: ", "a", 7, 5, 1234, 1000002000, true },
		{ "a-7 (-------) [000] 1.000000003: ", "a", 7, -1, 0, 1000000003 },
		{ "gpu:             a-7  [002]  1.000002: ", "a", 7, -1, 2, 1000002000 },
		{ "gpu:        a-7   2d..1.  1.000002: ", "a", 7, -1, 2, 1000002000 },
		{ "gpu: composit-7   2d..1.  1.000002: ", "composit", 7, -1, 2, 1000002000 },
		{ "12: fifteen-letters-7 [002] 0.000002: ", "fifteen-letters", 7, -1, 2, 2000 },
		{ "+               a-7 [002] 0.000002: ", "a", 7, -1, 2, 2000 },
		{ "[    9.100000]    a-7    3dNz1. 25us!: ", "a", 7, -1, 3, 25000, true },
		{ "   a 1  7 [002]  1.000002: drm:", "a 1", 7, -1, 2, 1000002000 },
		{ "   a  5/7   1.000002:   1  drm:", "a", 7, 5, -1, 1000002000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char text[128];

		snprintf(text, sizeof(text), "%sdrm_vblank_event: crtc=1, seq=9\n", cases[i].head);
		ASSERT_EQ(1, parse(self, text))
			TH_LOG("%s", text);
		EXPECT_EQ(9, self->event.vblank.seq);
		EXPECT_EQ(cases[i].time, self->event.time);
		EXPECT_EQ(cases[i].pid, self->event.pid);
		EXPECT_EQ(cases[i].cpu, self->event.cpu);
		EXPECT_EQ(cases[i].in_irq, self->event.in_irq);
		EXPECT_EQ(cases[i].tgid, self->task.tgid);
		EXPECT_STREQ(cases[i].comm, NAME(self->task.comm));
	}
}

#define VBLANK	": drm_vblank_event: crtc=1, seq=9\n"

TEST_F(lines, a_line_like_an_earlier_one_has_its_own_time)
{
	static const struct {
		const char *first, *second;
		s64 time;
	} cases[] = {
		{ "12.000001", "12.987654", 12987654000 },
		{ "12.000000001", "12.987654321", 12987654321 },
		{ "12.999999", "13.000001", 13000001000 },
		{ "12.000000001", "12345.000002", 12345000002000 },
		{ "   12.000002", "12.000003000", 12000003000 },
		{ "12.000001", "12.00:002", TIME_UNKNOWN },
		{ "12.000001", "12.00000/", TIME_UNKNOWN },
		{ "12.000000001", "12.x00000002", TIME_UNKNOWN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char text[256];

		snprintf(text, sizeof(text),
			 "    game-57 [001] %s" VBLANK "    game-57 [001] %s" VBLANK,
			 cases[i].first, cases[i].second);
		if (parse(self, text) != 2)
			self->event.time = TIME_UNKNOWN;
		EXPECT_EQ(cases[i].time, self->event.time)
			TH_LOG("%s", text);
	}
}

TEST_F(lines, one_byte_tells_a_line_from_an_earlier_one)
{
	ASSERT_EQ(2, parse(self, "game-57 [001] ..... 2.000000" VBLANK
				 "fame-57 [001] ..... 2.000001" VBLANK));
	EXPECT_STREQ("fame", NAME(self->task.comm));
	EXPECT_EQ(1, parse(self, "game-57 [001] ..... 2.000000" VBLANK
				 "game-57 [001] ..... 2.000001: drm_vblank_evens: crtc=1\n"));
}

#define ID	" sched_id=FEDCBA9876543210"

TEST_F(lines, fields_are_read_whatever_their_blanks_and_lengths)
{
	ASSERT_EQ(2, parse(self, HEAD "job_dep: fence=2:1 dep=9:1 flags=0x0\n"
				 HEAD "job_dep:   fence=2:12345678901234567\t dep=9:1  flags=1\n"));
	EXPECT_EQ(12345678901234567, self->event.dep.fence.seqno);
	EXPECT_NE(0, self->event.dep.flags & DEP_IS_JOB);

	ASSERT_EQ(1, parse(self, HEAD "ring_timeout: dev=\xc3\xa9\x01-long-name\tring=b" ID END));
	EXPECT_STREQ("\xc3\xa9\x01-long-name", NAME(self->event.place.dev));
	EXPECT_EQ(0xfedcba9876543210, self->event.place.sched_id);

	parse(self, HEAD "job_dep: fence=2:18446744073709551616 dep=9:1 flags=0x0\n");
	EXPECT_EQ(EVENT_LOST, self->event.type);
}

TEST_F(lines, queueing_and_running_name_a_client)
{
#define JOB "dev=d, fence=6:1, ring=r, job count:1, hw job count:1, client_id:101" END
	ASSERT_EQ(1, parse(self, HEAD "drm_sched_job_queue: " JOB));
	EXPECT_EQ(JOB_HAS_RING | JOB_HAS_CLIENT, self->event.job.flags);
	EXPECT_EQ(101, self->event.job.client_id);
	ASSERT_EQ(1, parse(self, HEAD "drm_sched_job_run: " JOB));
	EXPECT_EQ(JOB_HAS_RING | JOB_HAS_CLIENT, self->event.job.flags);
	EXPECT_EQ(101, self->event.job.client_id);
}

TEST_F(lines, a_marker_with_raw_fields)
{
	ASSERT_EQ(1, parse(self, HEAD "print:  ip=tracing_mark_write buf=B|57|draw" END));
	EXPECT_EQ(MARKER_BEGIN, self->event.marker.kind);
	EXPECT_STREQ("draw", NAME(self->event.marker.name));
}

TEST_F(lines, whatever_names_the_writer_of_a_marker)
{
	static const char *const writers[] = {
		"tracing_mark_write+0x1c/0x40", "tracing_mark_write+0x1c/0x40 <ffffffff81000000>",
		"tracing_mark_write.llvm.12", "0xffffffff81000000", "0",
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(writers); i++) {
		char text[128];

		snprintf(text, sizeof(text), HEAD "%s%s: B|57|a: b\n", i % 2 ? "print: " : "",
			 writers[i / 2]);
		ASSERT_EQ(1, parse(self, text));
		EXPECT_EQ(MARKER_BEGIN, self->event.marker.kind);
		EXPECT_STREQ("a: b", NAME(self->event.marker.name));
	}
}

TEST_F(lines, perfetto_prints_raw_fields_and_changes_names)
{
	const char *text = "# entries-in-buffer/entries-written: 30624/30624\n"
		"<unknown>-3 (-----) [000] .... 1.000000: sched_waking: comm=a-b pid=7 prio=1 target_cpu=000\n"
		"a_b-7 (    5) [000] .... 1.000001: dma_fence_signaled: context=3 driver=i915 seqno=9 timeline=Web Content[5]"
		END;

	ASSERT_EQ(2, parse(self, text));
	EXPECT_EQ(0, self->diag.warnings.len);
	EXPECT_EQ(9, self->event.fence.id.seqno);
	EXPECT_STREQ("Web Content[5]", NAME(self->event.fence.timeline));
	EXPECT_STREQ("a-b", NAME(self->task.comm));
}

TEST_F(lines, a_last_raw_line_is_believed_unless_it_is_shorter)
{
#define RAW(seqno) HEAD "drm_sched_job_done: fence_context=3 fence_seqno=" seqno
	parse(self, RAW("122\n") RAW("123"));
	EXPECT_EQ(EVENT_JOB_DONE, self->event.type);
	parse(self, RAW("122\n") RAW("12"));
	EXPECT_EQ(EVENT_LOST, self->event.type);
}

/* Two nested slices can end within one microsecond. */
TEST_F(lines, a_second_dump_adds_only_what_is_new)
{
#define MARK(time)	"a-7 [000] ..... " time ": tracing_mark_write: E\n"
	const char *dump = MARK("1.000000") MARK("1.000000") MARK("1.000100");
	char text[1024];

	EXPECT_EQ(3, parse(self, dump));
	snprintf(text, sizeof(text), "%s%s%s" MARK("1.000200"), dump, dump, dump);
	EXPECT_EQ(4, parse(self, text));
}

TEST_F(lines, markers)
{
	static const struct {
		const char *text;
		enum marker_kind kind;
		const char *name;
		s64 value;
	} cases[] = {
		{ "B|57|draw|all", MARKER_BEGIN, "draw|all" },
		{ "E|57", MARKER_END, "" },
		{ "E", MARKER_END, "" },
		{ "C|57|queue|depth|-3", MARKER_COUNTER, "queue|depth", -3 },
		{ "S|57|upload|8", MARKER_ASYNC_BEGIN, "upload", 8 },
		{ "F|57|upload|8", MARKER_ASYNC_END, "upload", 8 },
		{ "draw (begin_ctx=7)", MARKER_CONTEXT_BEGIN, "draw", 7 },
		{ "(end_ctx=7)", MARKER_CONTEXT_END, "", 7 },
		{ "draw (begin_gctx=7)", MARKER_GLOBAL_BEGIN, "draw", 7 },
		{ "hot (tid=57 offset=-9 lduration=9)", MARKER_SPAN, "hot", 9 },
		{ "flip (duration=1.5)", MARKER_SPAN, "flip", 1500000 },
		{ "load (lduration=-2500)", MARKER_SPAN, "load", -2500 },
		{ "C|57|no value", MARKER_TEXT, "C|57|no value" },
		{ "job_run: 1.000000: x", MARKER_TEXT, "job_run: 1.000000: x" },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		char text[128];

		snprintf(text, sizeof(text), HEAD "%stracing_mark_write: %s\n",
			 i % 2 ? "print:     " : "", cases[i / 2].text);
		ASSERT_EQ(1, parse(self, text));
		EXPECT_EQ(cases[i / 2].kind, self->event.marker.kind);
		EXPECT_STREQ(cases[i / 2].name, NAME(self->event.marker.name));
		EXPECT_EQ(cases[i / 2].value, self->event.marker.value);
	}
}

TEST_F(lines, a_dependency_on_a_scheduled_fence_names_its_job)
{
	const char *text = HEAD
		"drm_sched_job_queue: dev=a, fence=6:1, ring=gfx, job count:0, hw job count:0, client_id:1\n"
		HEAD
		"drm_sched_job_unschedulable: fence=9:4 depends on unsignalled fence=5:1"
		END;

	ASSERT_EQ(2, parse(self, text));
	EXPECT_EQ(EVENT_JOB_BLOCKED, self->event.type);
	EXPECT_EQ(6, self->event.dep.on.context);
	EXPECT_EQ(DEP_IS_JOB | DEP_RUN_ONLY, self->event.dep.flags);
}

TEST_F(lines, a_job_without_a_device_or_a_client)
{
	const char *text = HEAD
		"job_queue: dev= ring=a b sched_id=0x1 fence=3:18446744073709551615 driver=xe client_id=0 tgid=57 priority=3 job_count=0 credits=1 credit_limit=2 flags=0x5 later=1"
		END;

	ASSERT_EQ(1, parse(self, text));
	EXPECT_EQ(NAME_UNKNOWN, self->event.job.place.dev);
	EXPECT_STREQ("a b", NAME(self->event.job.place.ring));
	EXPECT_EQ(UINT64_MAX, self->event.job.fence.seqno);
	EXPECT_STREQ("xe", NAME(self->event.job.driver));
	EXPECT_EQ(0, self->event.job.flags & (JOB_CLIENT_ZERO | JOB_HAS_CLIENT));
}

TEST_F(lines, amdgpu_as_newer_kernels_print_it)
{
	const char *text = HEAD
		"amdgpu_cs_ioctl: timeline=gfx_0.0.0, fence=401:7, ring_name=gfx_0.0.0, num_ibs=3"
		END;

	ASSERT_EQ(1, parse(self, text));
	EXPECT_EQ(401, self->event.job.fence.context);
	EXPECT_STREQ("gfx_0.0.0", NAME(self->event.job.place.ring));
}

TEST_F(lines, a_pending_lock_is_its_waiters)
{
	const char *text = HEAD
		"lock_pending: pid=56 lock=000000001a2b3c4d flags=0x120 ret=0 wait_ns=900 weight_ns=900 owner_pid=57 caller=submit+0x1c/0x40 [gpu]"
		END;

	ASSERT_EQ(1, parse(self, text));
	EXPECT_EQ(56, self->event.pid);
	EXPECT_EQ(57, self->event.lock.owner_pid);
	EXPECT_EQ(GPULINE_LOCK_MUTEX | GPULINE_LOCK_SLEPT, self->event.lock.flags);
	EXPECT_STREQ("submit", NAME(self->event.lock.caller.function));
	EXPECT_EQ(0x1c, self->event.lock.caller.offset);
}

TEST_F(lines, a_last_number_that_may_be_cut_is_not_believed)
{
#define SIGNAL HEAD "dma_fence_signaled: driver=a timeline=b context=3 seqno="
	ASSERT_EQ(2, parse(self, SIGNAL "122\n" SIGNAL "123"));
	EXPECT_EQ(123, self->event.fence.id.seqno);
	EXPECT_EQ(0, self->diag.warnings.len);

	parse(self, SIGNAL "122\n" SIGNAL "12");
	EXPECT_EQ(EVENT_LOST, self->event.type);
	EXPECT_NE(0, self->diag.warnings.len);
}

TEST_F(lines, nor_is_one_that_goes_on_in_the_next_line)
{
	static const char *const wrapped[] = {
		SIGNAL "12\n3\n",
		"> " SIGNAL "1\n> 23\n",
		HEAD "drm_vblank_event: crtc=1, seq=12\n3, time=5\n",
		HEAD "job_dep: fence=2:1 dep=9:1 flags=0\nx2\n",
	};

	ASSERT_EQ(2, parse(self, SIGNAL "122\n3" SIGNAL "123\n2 jobs hang here\n"));
	EXPECT_EQ(0, self->diag.warnings.len);
	for (size_t i = 0; i < ARRAY_SIZE(wrapped); i++) {
		ASSERT_EQ(1, parse(self, wrapped[i]));
		EXPECT_EQ(EVENT_LOST, self->event.type);
	}
	EXPECT_NE(0, self->diag.warnings.len);
}

TEST_F(lines, utf16_needs_its_mark_and_ends_where_it_is_damaged)
{
	static const char16_t text[] = u"\xfeff" SIGNAL "1\n" SIGNAL "2\n\xd800" SIGNAL "3\n";
	size_t valid = sizeof(u"\xfeff" SIGNAL "1\n" SIGNAL "2\n") - sizeof(*text);

	ASSERT_EQ(2, parse_bytes(self, text, valid));
	EXPECT_EQ(2, self->event.fence.id.seqno);
	EXPECT_EQ(0, self->diag.warnings.len);

	ASSERT_EQ(3, parse_bytes(self, text, sizeof(text) - sizeof(*text)));
	EXPECT_EQ(EVENT_LOST, self->event.type);
	ASSERT_EQ(1, self->diag.warnings.len);
	EXPECT_NE(NULL, strstr(self->diag.warnings.at[0], "UTF-16 is damaged"));

	ASSERT_EQ(0, parse_bytes(self, text + 1, valid - sizeof(*text)));
	EXPECT_NE(NULL, strstr(self->diag.error, "iconv -f UTF-16LE"));
}

TEST_HARNESS_MAIN
