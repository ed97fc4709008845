// SPDX-License-Identifier: GPL-2.0
/* Writes the recorder's files from synthetic pages of markers, and reads them back. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "input/input.h"
#include "model/focus.h"
#include "record/scan/scan.h"
#include "record/store/store.h"
#include "trace/redact.h"
#include "trace/spool.h"
#include "util/os.h"
#include "util/tempfile.h"

#include "kselftest_harness.h"
#include "story.h"

#define CPUS		3
#define PAGE		4096
#define MARKER_SIZE	36
#define EPOCH		(INT64_C(1) << 50)

static const char header_page[] =
	"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
	"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
	"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

static const char print_format[] =
	"name: print\nID: 5\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:unsigned long ip;\toffset:8;\tsize:8;\tsigned:0;\n"
	"\tfield:char buf[];\toffset:16;\tsize:0;\tsigned:0;\n\n"
	"print fmt: \"%ps: %s\", (void *)REC->ip, REC->buf\n";

FIXTURE(file) {
	char dir[64];
	struct names *names;
	struct diag diag;
	struct meta meta;
	struct dat_head head;
	struct store_setup setup;
	struct store_totals totals;
	struct bytebuf spool;
	s64 now;
	u64 seed;
	u32 written;

	/* These describe the last file that was read. */
	u32 markers, wrong;
	u32 by_cpu[CPUS];
	bool truncated;
};

static void add_sized(struct bytebuf *buf, const char *text)
{
	bytebuf_u64(buf, strlen(text));
	bytebuf_add(buf, text, strlen(text));
}

FIXTURE_SETUP(file)
{
	struct bytebuf *part = self->head.part;

	snprintf(self->dir, sizeof(self->dir), "/tmp/gpuline-record.XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->dir));
	ASSERT_EQ(0, chdir(self->dir));
	self->names = names_new();
	self->now = EPOCH;
	self->seed = 1;
	meta_init(&self->meta, self->names);
	for (int i = 0; i < 2; i++)
		*vec_add(&self->meta.buffers) = (struct meta_buffer){
			meta_name(&self->meta, i ? "busy" : "rare"), RECORD_MARKERS, EPOCH
		};
	bytebuf_string(&part[HEAD_LAYOUT], "header_page");
	add_sized(&part[HEAD_LAYOUT], header_page);
	bytebuf_string(&part[HEAD_LAYOUT], "header_event");
	add_sized(&part[HEAD_LAYOUT], "");
	bytebuf_u32(&part[HEAD_FTRACE], 1);
	add_sized(&part[HEAD_FTRACE], print_format);
	bytebuf_u32(&part[HEAD_EVENTS], 0);
	self->setup = (struct store_setup){
		"t.dat", .page = { .long_size = 8, .page_size = PAGE }, .cpus = CPUS,
		.head = &self->head, .meta = &self->meta, .totals = &self->totals,
		.diag = &self->diag, .max_size = UINT64_MAX,
	};
}

FIXTURE_TEARDOWN(file)
{
	os_for_each(name, AT_FDCWD, ".")
		unlink(name);
	rmdir(self->dir);
	meta_free(&self->meta);
	names_free(self->names);
	diag_free(&self->diag);
	dat_head_free(&self->head);
	vec_free(&self->spool);
}

/* Each marker is a counter whose value is its own time, so that it checks itself. */
static struct raw_page make_raw_page(FIXTURE_DATA(file) * self, u32 buffer, u32 cpu, u32 count)
{
	static u8 page[PAGE];
	u32 len = 16;

	self->now += story_random(&self->seed, 1 << 30);
	memset(page, 0, sizeof(page));
	store_word(page, 8, self->now);
	for (u32 i = 0; i < count; i++, len += 4 + MARKER_SIZE + 8) {
		u32 delta = i ? story_random(&self->seed, 1 << 20) : 0;

		self->now += delta;
		store_word(page + len, 4, delta << 5 | (MARKER_SIZE + 8) / 4);
		store_word(page + len + 4, 4, 5);
		store_word(page + len + 8, 4, 1);
		sprintf((char *)page + len + 20, "C|1|t|%" PRId64 "\n", self->now);
	}
	store_word(page + 8, 8, len - 16);
	self->written += count;
	self->meta.end = self->now;
	return (struct raw_page){ buffer, cpu, len, page };
}

static void make_spool(FIXTURE_DATA(file) * self, u32 pages, u32 most_markers)
{
	int fd = memfd_create("spool", 0);
	struct spool_writer spool;
	struct bytebuf text = {};

	spool_begin(&spool, fd, &self->setup.page, CPUS);
	for (u32 i = 0; i < HEAD_PARTS; i++)
		spool_add_text(&spool, SPOOL_HEAD, i, self->head.part[i].at,
			       self->head.part[i].len);
	meta_write_fixed(&self->meta, &text);
	spool_add_text(&spool, SPOOL_META, 0, text.at, text.len);
	for (u32 i = 0; i < pages; i++) {
		u32 index = story_random(&self->seed, 2 * CPUS);
		struct raw_page raw = make_raw_page(self, index / CPUS, index % CPUS,
						    1 + story_random(&self->seed, most_markers));

		spool_add_raw_page(&spool, &raw);
	}
	if (spool.err || os_read(&self->spool, AT_FDCWD, "/proc/self/fd/%d", fd))
		abort();
	vec_free(&text);
	close(fd);
}

static void take_marker(void *context, const struct event *event)
{
	FIXTURE_DATA(file) * self = context;

	if (event->type == EVENT_MARKER) {
		self->markers++;
		self->by_cpu[event->cpu]++;
		self->wrong += event->marker.value != event->time;
	}
}

static int read_file(FIXTURE_DATA(file) * self, const char *path)
{
	struct input_config config = { self->names, &self->diag, EVENTS_ALL };
	struct input *input = NULL;
	int err;

	self->markers = 0;
	memset(self->by_cpu, 0, sizeof(self->by_cpu));
	err = input_open(&input, path, &config) ?:
	      input_read(input, &(struct event_sink){ take_marker, self });
	self->truncated = !err && input_info(input)->truncated;
	if (input)
		input_close(input);
	return err;
}

static int read_spool(FIXTURE_DATA(file) * self, u32 len)
{
	int fd = open("spool", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	int err = os_write_at(fd, self->spool.at, len, 0);

	close(fd);
	return err ?: read_file(self, "spool");
}

static u64 size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

TEST_F(file, every_event_keeps_its_time)
{
	make_spool(self, 600, 85);
	ASSERT_EQ(0, read_spool(self, self->spool.len));
	EXPECT_EQ(self->written, self->markers);
	EXPECT_EQ(0U, self->wrong);
	EXPECT_TRUE(self->truncated);
}

TEST_F(file, small_pages_are_joined)
{
	make_spool(self, 3000, 1);
	ASSERT_EQ(0, read_spool(self, self->spool.len));
	ASSERT_EQ(0, spool_recover("spool", "t.dat", &self->diag));
	EXPECT_GT(60U * PAGE, size_of("t.dat"));
	ASSERT_EQ(0, read_file(self, "t.dat"));
	EXPECT_EQ(3000U, self->markers);
	EXPECT_EQ(0U, self->wrong);
}

TEST_F(file, a_spool_opens_wherever_it_is_cut)
{
	u32 before = 0;

	make_spool(self, 60, 20);
	for (u32 len = 1; len < self->spool.len; len += 1 + story_random(&self->seed, 300)) {
		if (read_spool(self, len)) {
			ASSERT_EQ(0U, before);
			ASSERT_NE(NULL, self->diag.error);
			continue;
		}
		ASSERT_LE(before, self->markers);
		before = self->markers;
	}
	EXPECT_LE(self->written - 40, before);
	EXPECT_EQ(0U, self->wrong);
}

/* This imitates a power cut, after which the file has its size but lacks some blocks. */
TEST_F(file, a_damaged_spool_gives_only_what_is_right)
{
	make_spool(self, 60, 20);
	for (u32 at = self->spool.len - 512; at > 4096; at -= 512) {
		if (at % 3)
			memset(self->spool.at + at, 0, 512);
		else
			self->spool.at[at] ^= 1 << story_random(&self->seed, 7);
		ASSERT_EQ(0, read_spool(self, self->spool.len));
		ASSERT_GT(self->written, self->markers);
		ASSERT_LT(0U, self->markers);
	}
	EXPECT_EQ(0U, self->wrong);
}

static struct history *flood(FIXTURE_DATA(file) * self, u64 budget)
{
	struct history *history = history_new(&self->setup, budget);

	for (u32 i = 0; i < 500; i++) {
		struct raw_page raw = i % 50 ? make_raw_page(self, 1, 1, 85) :
					       make_raw_page(self, 0, 0, 2);

		if (history_add(history, &raw, self->now))
			abort();
	}
	return history;
}

TEST_F(file, a_flood_never_evicts_the_rare_buffer)
{
	struct history *history = flood(self, 100 << 10);

	EXPECT_EQ(0, history_save(history, "test", false, TIME_UNKNOWN));
	history_free(history);
	ASSERT_EQ(0, read_file(self, "t.1.dat"));
	EXPECT_EQ(20U, self->by_cpu[0]);
	EXPECT_LT(20U * 85, self->by_cpu[1]);
	EXPECT_GT(25U * 85, self->by_cpu[1]);
	EXPECT_EQ(0U, self->wrong);
}

TEST_F(file, an_update_never_loses_what_was_saved)
{
	struct history *history = flood(self, 100 << 10);

	EXPECT_EQ(0, history_save(history, "test", false, TIME_UNKNOWN));
	EXPECT_EQ(0, history_save(history, "test", true, EPOCH));
	EXPECT_EQ(0U, size_of("t.2.dat"));
	history_forget(history, self->now);
	EXPECT_EQ(0, history_save(history, "test", true, EPOCH));
	EXPECT_EQ(size_of("t.1.dat") + size_of("t.2.dat"), self->totals.size);
	EXPECT_LT(0U, size_of("t.2.dat"));
	history_free(history);
}

TEST_F(file, a_snapshot_is_cut_to_the_size_limit)
{
	struct history *history = flood(self, 1 << 20);

	self->setup.max_size = 300 << 10;
	EXPECT_EQ(-EFBIG, history_save(history, "test", false, TIME_UNKNOWN));
	history_free(history);
	EXPECT_GE(self->setup.max_size, size_of("t.1.dat"));
	ASSERT_EQ(0, read_file(self, "t.1.dat"));
	EXPECT_EQ(20U, self->by_cpu[0]);
}

static u32 count_files(void)
{
	u32 count = 0;

	os_for_each(name, AT_FDCWD, ".")
		count++;
	return count;
}

/* Runs out of memory in a child, which first creates a temporary file if @path is set. */
static int run_out_of_memory(const char *path)
{
	struct tempfile file;
	int status = 0;

	if (!fork()) {
		if (path && tempfile_create(&file, path, false))
			abort();
		close(STDERR_FILENO);
		out_of_memory();
	}
	wait(&status);
	return WEXITSTATUS(status);
}

TEST_F(file, exit_removes_only_its_own_temporary_file)
{
	struct tempfile file;

	EXPECT_EQ(1, run_out_of_memory("t.dat"));
	EXPECT_EQ(0U, count_files());
	ASSERT_EQ(0, tempfile_create(&file, "t.dat", false));
	EXPECT_EQ(1, run_out_of_memory(NULL));
	EXPECT_EQ(0, tempfile_commit(&file, "t.dat", false));
	tempfile_close(&file);
}

TEST_F(file, a_killed_program_leaves_no_temporary_file)
{
	int probe = open(".", O_RDWR | O_TMPFILE, 0600), status = 0;
	struct tempfile file;

	if (probe < 0)
		SKIP(return, "the file system has no O_TMPFILE");
	close(probe);
	if (!fork())
		raise(tempfile_create(&file, "t.dat", false) ? SIGABRT : SIGKILL);
	wait(&status);
	EXPECT_EQ(SIGKILL, WTERMSIG(status));
	EXPECT_EQ(0U, count_files());
}

TEST_F(file, a_symbolic_link_stays_and_its_target_is_written)
{
	struct tempfile file;
	struct stat status;

	ASSERT_EQ(0, symlink("second", "first"));
	ASSERT_EQ(0, symlink("target", "second"));
	/* The first time, the target does not exist yet. */
	for (u64 size = 1; size <= 2; size++) {
		ASSERT_EQ(0, tempfile_create(&file, "first", false));
		EXPECT_EQ(1 + size, count_files());
		ASSERT_EQ(0, os_write_at(file.fd, "ab", size, 0));
		ASSERT_EQ(0, tempfile_commit(&file, "first", true));
		tempfile_close(&file);
		EXPECT_EQ(size, size_of("target"));
		EXPECT_EQ(3U, count_files());
	}
	ASSERT_EQ(0, lstat("first", &status));
	EXPECT_TRUE(S_ISLNK(status.st_mode));

	ASSERT_EQ(0, mkfifo("fifo", 0600));
	ASSERT_EQ(0, symlink("fifo", "third"));
	EXPECT_EQ(-EINVAL, tempfile_create(&file, "third", false));
	ASSERT_EQ(0, symlink("loop", "loop"));
	EXPECT_EQ(-ELOOP, tempfile_create(&file, "loop", false));
}

/* A file that is open only for reading stands in for a disk with no room for the header. */
TEST_F(file, the_spool_is_freed_only_after_the_header_is_written)
{
	struct spool_reader reader = { .consume = true };
	struct file_layout layout = {};

	make_spool(self, 600, 85);
	ASSERT_EQ(0, read_spool(self, self->spool.len));
	reader.fd = open("spool", O_RDWR);
	reader.size = self->spool.len;
	file_layout_init(&layout, &self->setup.page, CPUS);
	ASSERT_EQ(0, spool_rewind(&reader));
	EXPECT_EQ(-EBADF, dat_write(open("spool", O_RDONLY), &layout, &self->head, &self->meta,
				    (struct page_source){ spool_next_page, &reader }));
	EXPECT_EQ(0, read_file(self, "spool"));
	EXPECT_EQ(self->written, self->markers);
	free(layout.cpu_buffers);
}

TEST_F(file, what_follows_the_last_whole_pass_is_a_gap)
{
	struct input_config config = { self->names, &self->diag, EVENTS_ALL };
	struct model *model = model_new(self->names);
	struct focus whole_trace = {};
	struct event_sink sink = focus_sink(&whole_trace, model, NULL);
	struct input *input;
	struct disk *disk;
	s64 whole = 0;
	int err = 0;

	self->setup.max_size = 200 << 10;
	ASSERT_EQ(0, disk_open(&disk, &self->setup));
	ASSERT_EQ(0, disk_begin(disk));
	for (u32 i = 0; !err; i++) {
		struct raw_page raw = make_raw_page(self, 0, i % CPUS, 85);

		whole = i < 10 ? self->now : whole;
		err = disk_add(disk, &raw);
	}
	EXPECT_EQ(-EMSGSIZE, err);
	self->meta.end = whole;
	self->meta.stop_kind = STOP_NO_ROOM;
	self->meta.stop_reason = meta_name(&self->meta, "it was full");
	ASSERT_EQ(0, disk_finish(disk, false));
	disk_close(disk);

	ASSERT_EQ(0, input_open(&input, "t.dat", &config) ?: input_read(input, &sink));
	model_finalize(model, input_info(input));
	ASSERT_EQ(1U, model->interruptions.len);
	EXPECT_STREQ("it was full", model->interruptions.at->cause);
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		EXPECT_EQ(whole, model_gapless_until(model, kind, model->start));
	model_free(model);
	input_close(input);
}

TEST_F(file, a_spool_has_each_page_at_once)
{
	struct raw_page raw = make_raw_page(self, 0, 0, 7);
	struct disk *disk;

	ASSERT_EQ(0, disk_open(&disk, &self->setup));
	ASSERT_EQ(0, disk_begin(disk));
	ASSERT_EQ(0, disk_add(disk, &raw));
	EXPECT_EQ(0, read_file(self, "t.dat.spool"));
	EXPECT_EQ(7U, self->markers);
	disk_close(disk);
	EXPECT_EQ(0U, count_files());
}

/* A spool lists a task again for each rename, but trace-cmd would pick any of the names. */
TEST_F(file, trace_cmd_gets_only_the_last_name)
{
	struct disk *disk;

	vec_push(&self->meta.tasks, (struct meta_task){ 7, 7, "old" });
	vec_push(&self->meta.tasks, (struct meta_task){ 7, 7, "new" });
	ASSERT_EQ(0, disk_open(&disk, &self->setup));
	ASSERT_EQ(0, disk_begin(disk));
	ASSERT_EQ(0, disk_finish(disk, false));
	disk_close(disk);
	ASSERT_EQ(0, os_read(&self->spool, AT_FDCWD, "t.dat"));
	EXPECT_NE(NULL, span_find(bytebuf_span(&self->spool), "7 new\n"));
	EXPECT_EQ(NULL, span_find(bytebuf_span(&self->spool), "7 old\n"));
}

TEST_F(file, late_tasks_do_not_break_the_size_limit)
{
	struct disk *disk;

	self->setup.max_size = 100 << 10;
	ASSERT_EQ(0, disk_open(&disk, &self->setup));
	ASSERT_EQ(0, disk_begin(disk));
	for (s32 pid = 1; pid < 10000; pid++)
		vec_push(&self->meta.tasks, (struct meta_task){ pid, pid, "a-long-name" });
	ASSERT_EQ(0, disk_finish(disk, false));
	disk_close(disk);
	EXPECT_GE(self->setup.max_size, size_of("t.dat"));
	EXPECT_LT(0U, self->meta.tasks.len);
}

static void write_text(const char *path, const char *text)
{
	FILE *file = fopen(path, "a");

	if (!file || fputs(text, file) < 0 || fclose(file))
		abort();
}

static struct ksyms load_symbols(struct bytebuf *lines, bool redact)
{
	struct ksyms ksyms = { "kallsyms", "modules", redact, lines };

	write_text("kallsyms", "ffffffff81000000 T _stext\n"
			       "ffffffff81000100 t unused\n"
			       "ffffffff810001f0 t __pfx_lock_it\n"
			       "ffffffff81000200 t lock_it\n"
			       "ffffffff81000280 t after\n"
			       "ffffffff81000300 T last\n");
	ksyms_load(&ksyms);
	return ksyms;
}

TEST_F(file, only_used_symbols_are_listed)
{
	struct ksyms ksyms = load_symbols(&self->spool, false);

	ksyms_use(&ksyms, 0xffffffff81000210);
	ksyms_use(&ksyms, 0xffffffff81000220);
	EXPECT_EQ(0xffff888000001000, ksyms_use(&ksyms, 0xffff888000001000));
	write_text("kallsyms", "ffffffffc0000000 t late\t[loaded]\n");
	write_text("modules", "loaded 4096 0 - Live 0xffffffffc0000000\n");
	ksyms.modules_checked = false;
	ksyms_use(&ksyms, 0xffffffffc0000008);
	EXPECT_STREQ("ffffffff81000000 T _stext\n"
		     "ffffffff81000200 t lock_it\n"
		     "ffffffff81000280 t after\n"
		     "ffffffffc0000000 t late\t[loaded]\n", self->spool.at);
	ksyms_free(&ksyms);
}

/* A module's symbols come in any order. Each is listed once, though its neighbour needs it too. */
TEST_F(file, each_of_many_symbols_keeps_its_name)
{
	const u64 base = 0xffffffffc0000000, count = 3001;
	struct ksyms ksyms = { "kallsyms", "modules", false, &self->spool };
	struct bytebuf text = {}, wanted = {};

	for (u64 i = 0; i < count; i++) {
		u64 shuffled = i * 1234 % count;

		bytebuf_printf(&text, "%" PRIx64 " t function_%" PRIu64 "\t[big]\n",
			       base + shuffled * 16, shuffled);
		bytebuf_printf(&wanted, "%" PRIx64 " t function_%" PRIu64 "\t[big]\n",
			       base + i * 16, i);
	}
	write_text("kallsyms", text.at);
	ksyms_load(&ksyms);
	for (u64 i = 0; i < count; i++)
		ksyms_use(&ksyms, base + i * 16 + 8);
	EXPECT_EQ(0, strcmp(wanted.at, self->spool.at));
	ksyms_free(&ksyms);
	vec_free(&text);
	vec_free(&wanted);
}

TEST_F(file, redacted_addresses_keep_name_offset_and_identity)
{
	struct ksyms ksyms = load_symbols(&self->spool, true);
	u64 heap = ksyms_use(&ksyms, 0xffff888000001000);

	EXPECT_EQ(0x10001210U, ksyms_use(&ksyms, 0xffffffff81000210));
	EXPECT_NE(heap, ksyms_use(&ksyms, 0xffff888000002000));
	EXPECT_EQ(heap, ksyms_use(&ksyms, 0xffff888000001000));
	EXPECT_GT(0x10000000U, heap);
	EXPECT_STREQ("0000000010001000 T _stext\n"
		     "0000000010001200 t lock_it\n"
		     "0000000010001280 t after\n", self->spool.at);
	ksyms_free(&ksyms);
}

TEST_F(file, redaction_clears_what_no_field_covers)
{
	struct raw_page raw = make_raw_page(self, 0, 0, 2);
	u8 *page = (u8 *)raw.data, *second = page + 16 + 48, clean[PAGE];
	struct ksyms ksyms = { .redact = true };
	struct redactor redactor = { &ksyms, 8 };

	ASSERT_NE(NULL, redactor_add(&redactor, span_of("ftrace"), span_of(print_format)));
	/* The second is discarded; the first has old bytes after its text. */
	memset(second, 0, 48);
	store_word(second, 4, 1 << 5 | RECORD_PADDING);
	store_word(second + 4, 4, 44);
	page[20 + 16 + 8] = '\0';
	memset(page + 20 + 16 + 9, 0, 19);
	memcpy(clean, page, PAGE);
	memset(page + 20 + 16 + 9, 0xff, 19);
	memset(second + 8, 0xff, 40);

	redact_padding(&self->setup.page, page);
	redact_event(&redactor, (char *)page + 20, 44);
	EXPECT_EQ(0, memcmp(clean, page, PAGE));
	redactor_free(&redactor);
}

TEST_HARNESS_MAIN
