// SPDX-License-Identifier: GPL-2.0
/* A generated trace as ring buffer pages in a trace.dat, laid out as trace-cmd lays it out. */
#include <zlib.h>
#include <zstd.h>

#include "user/gen.h"

#define BUFFERS		2
#define FIRST_ID	300
#define CHUNK_PAGES	10
#define COMM_BYTES	16
#define RECORD_MAX	256

struct bytebuf {
	char *at;
	size_t len, cap;
};

enum shape { NUMBER, COMM, LOCATED, TAIL };

struct slot {
	enum shape shape;
	u32 offset, size;
	bool is_signed;
};

struct layout {
	struct slot slots[GEN_FIELDS];
	u32 count, size;
};

struct cpu_pages {
	struct bytebuf pages;
	size_t used;		/* of the last page */
	s64 time;
	u64 events, lost;
	u64 missed;		/* before the last page */
};

struct gen_dat {
	const struct gen *gen;
	const struct gen_config *config;
	u32 long_size, page_size, cpu_count;
	struct layout layouts[GEN_KINDS];
	struct cpu_pages cpus[BUFFERS][GEN_BUSY_CPUS];
};

static char *bytebuf_grow(struct bytebuf *buf, size_t count)
{
	if (buf->len + count >= buf->cap) {
		buf->cap = (buf->len + count) * 2 + 1;
		buf->at = realloc(buf->at, buf->cap);
		if (!buf->at)
			abort();
	}
	buf->len += count;
	return memset(buf->at + buf->len - count, 0, count);
}

static void put_bytes(struct bytebuf *buf, const void *bytes, size_t count)
{
	if (count)
		memcpy(bytebuf_grow(buf, count), bytes, count);
}

static void put_string(struct bytebuf *buf, const char *text)
{
	put_bytes(buf, text, strlen(text) + 1);
}

#define put_text(buf, ...) do {						\
	char line_[512];							\
	put_bytes(buf, line_, snprintf(line_, sizeof(line_), __VA_ARGS__));	\
} while (0)

static void store(const struct gen_dat *dat, char *at, u64 value, u32 size)
{
	for (u32 i = 0; i < size; i++)
		at[dat->config->big_endian ? size - 1 - i : i] = value >> 8 * i;
}

static void put_number(const struct gen_dat *dat, struct bytebuf *buf, u64 value, u32 size)
{
	store(dat, bytebuf_grow(buf, size), value, size);
}

/* Appends @part after its length, and frees it. */
static void put_block(const struct gen_dat *dat, struct bytebuf *buf, struct bytebuf *part,
		      u32 size)
{
	put_number(dat, buf, part->len, size);
	put_bytes(buf, part->at, part->len);
	free(part->at);
	*part = (struct bytebuf){};
}

static struct slot slot_of(const struct gen_dat *dat, const char *conversion, int len)
{
	if (conversion[1] == 'p' || !strncmp(conversion, "%lu", 3))
		return (struct slot){ NUMBER, 0, dat->long_size };
	if (conversion[len - 1] != 's')
		return (struct slot){ NUMBER, 0, conversion[1] == 'l' ? 8 : 4,
				      conversion[len - 1] == 'd' };
	if (len == 2)
		return (struct slot){ LOCATED, 0, 4 };
	return conversion[2] == '1' ? (struct slot){ COMM, 0, COMM_BYTES } : (struct slot){ TAIL };
}

/* The widest fields come first, so that none needs padding. */
static void layout_make(const struct gen_dat *dat, struct layout *layout, const char *text)
{
	static const u32 sizes[] = { COMM_BYTES, 8, 4, 0 };
	int len;

	for (; (text = gen_conversion(text, &len)); text += len)
		layout->slots[layout->count++] = slot_of(dat, text, len);
	layout->size = 8;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (u32 field = 0; field < layout->count; field++) {
			struct slot *slot = &layout->slots[field];

			if (slot->size != sizes[i])
				continue;
			slot->offset = layout->size;
			layout->size += slot->size;
		}
	}
}

struct gen_dat *gen_dat_new(const struct gen *gen)
{
	struct gen_dat *dat = calloc(1, sizeof(*dat));

	if (!dat)
		abort();
	dat->gen = gen;
	dat->config = &gen->config;
	dat->cpu_count = gen->config.busy_seconds ? GEN_BUSY_CPUS : GEN_CPUS;
	dat->long_size = gen->config.narrow ? 4 : 8;
	dat->page_size = gen->config.page_size ?: 4096;
	for (int kind = 0; kind < GEN_KINDS; kind++)
		layout_make(dat, &dat->layouts[kind], gen_formats[kind].text);
	return dat;
}

static u32 record_make(const struct gen_dat *dat, const struct gen_event *event, char *record)
{
	const struct layout *layout = &dat->layouts[event->kind];
	u32 size = layout->size;

	store(dat, record, FIRST_ID + event->kind, 2);
	record[2] = event->in_irq ? 0x09 : 0;
	store(dat, record + 4, event->pid, 4);
	for (u32 i = 0; i < layout->count; i++) {
		const char *text = (const char *)(uintptr_t)event->values[i];
		const struct slot *slot = &layout->slots[i];

		if (slot->shape == NUMBER) {
			store(dat, record + slot->offset, event->values[i], slot->size);
		} else if (slot->shape == COMM) {
			memcpy(record + slot->offset, text, strnlen(text, COMM_BYTES - 1));
		} else {
			store(dat, record + slot->offset, (strlen(text) + 1) << 16 | size,
			      slot->size);
			size = stpcpy(record + size, text) + 1 - record;
		}
	}
	return (size + 3) & ~3U;
}

static void store_header(const struct gen_dat *dat, char *at, u32 type, u32 delta)
{
	store(dat, at, dat->config->big_endian ? type << 27 | delta : delta << 5 | type, 4);
}

static void page_append(const struct gen_dat *dat, struct cpu_pages *cpu, u64 delta,
			const char *record, u32 size)
{
	char *page = cpu->pages.at + cpu->pages.len - dat->page_size, *at = page + cpu->used;

	if (delta >> 27) {
		store_header(dat, at, 30, delta % BIT(27));
		store(dat, at + 4, delta >> 27, 4);
		at += 8;
		delta = 0;
	}
	store_header(dat, at, size > 112 ? 0 : size / 4, delta);
	at += 4;
	if (size > 112) {
		store(dat, at, size + 4, 4);
		at += 4;
	}
	at = mempcpy(at, record, size);
	cpu->used = at - page;
	store(dat, at, cpu->missed, dat->long_size);
	store(dat, page + 8, (cpu->used - 8 - dat->long_size) | (cpu->missed ? 3U << 30 : 0),
	      dat->long_size);
}

static void cpu_add(struct gen_dat *dat, struct cpu_pages *cpu, const struct gen_event *event)
{
	char record[RECORD_MAX] = {};
	u32 size = record_make(dat, event, record);

	/* Room for the longest headers, and for the count of missed events. */
	if (!cpu->events || event->lost || cpu->used + size + 24 > dat->page_size) {
		store(dat, bytebuf_grow(&cpu->pages, dat->page_size), event->time, 8);
		cpu->used = 8 + dat->long_size;
		cpu->time = event->time;
		cpu->missed = event->lost;
	}
	page_append(dat, cpu, event->time - cpu->time, record, size);
	cpu->time = event->time;
	cpu->lost += event->lost;
	cpu->events++;
}

void gen_dat_add(struct gen_dat *dat, const struct gen_event *event)
{
	bool apart = dat->config->instance && gen_formats[event->kind].family != GEN_CONTEXT;

	if (apart)
		cpu_add(dat, &dat->cpus[1][event->cpu], event);
	if (!apart || dat->config->twice)
		cpu_add(dat, &dat->cpus[0][event->cpu], event);
}

static void put_field(struct bytebuf *text, const char *name, const struct slot *slot)
{
	static const char *const types[] = { "int", "char", "__data_loc char[]", "char" };
	static const char *const suffixes[] = { "", "[16]", "", "[]" };

	put_text(text, "\tfield:%s %s%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n",
		 slot->shape == NUMBER && slot->size == 8 ? "u64" : types[slot->shape], name,
		 suffixes[slot->shape], slot->offset, slot->size, slot->is_signed);
}

static void put_format(const struct gen_dat *dat, struct bytebuf *buf, int kind)
{
	const struct gen_format *format = &gen_formats[kind];
	const struct layout *layout = &dat->layouts[kind];
	struct bytebuf text = {};

	put_text(&text, "name: %s\nID: %d\nformat:\n", format->name, FIRST_ID + kind);
	put_field(&text, "common_type", &(struct slot){ NUMBER, 0, 2 });
	put_field(&text, "common_flags", &(struct slot){ NUMBER, 2, 1 });
	put_field(&text, "common_preempt_count", &(struct slot){ NUMBER, 3, 1 });
	put_field(&text, "common_pid", &(struct slot){ NUMBER, 4, 4, true });
	put_text(&text, "\n");
	for (u32 i = 0; i < layout->count; i++)
		put_field(&text, format->fields[i], &layout->slots[i]);
	put_text(&text, "\nprint fmt: \"%s\"", format->text);
	for (u32 i = 0; i < layout->count; i++)
		put_text(&text, layout->slots[i].shape == LOCATED ? ", __get_str(%s)" : ", REC->%s",
			 format->fields[i]);
	put_text(&text, "\n");
	put_block(dat, buf, &text, 8);
}

static void put_headers(const struct gen_dat *dat, struct bytebuf *buf)
{
	struct bytebuf text = {};

	put_string(buf, "header_page");
	put_text(&text, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n");
	put_text(&text, "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n",
		 dat->long_size);
	put_text(&text, "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n");
	put_text(&text, "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
		 8 + dat->long_size, dat->page_size - 8 - dat->long_size);
	put_block(dat, buf, &text, 8);
	put_string(buf, "header_event");
	put_text(&text, "# compressed entry header\n");
	put_block(dat, buf, &text, 8);
}

static void put_ftrace_formats(const struct gen_dat *dat, struct bytebuf *buf)
{
	put_number(dat, buf, 1, 4);
	put_format(dat, buf, K_PRINT);
}

/* Every format, as 'trace-cmd extract' saves them, with each in a system of its own. */
static void put_formats(const struct gen_dat *dat, struct bytebuf *buf)
{
	int count = dat->config->busy_seconds ? K_PRINT : K_FLIP_QUEUE;

	put_number(dat, buf, count, 4);
	for (int kind = 0; kind < count; kind++) {
		put_string(buf, gen_formats[kind].system);
		put_number(dat, buf, 1, 4);
		put_format(dat, buf, kind);
	}
}

static void put_symbols(const struct gen_dat *dat, struct bytebuf *buf)
{
	struct bytebuf text = {};

	put_text(&text, "81000000 t tracing_mark_write\n81001000 T _etext\n");
	put_block(dat, buf, &text, 4);
}

static void put_printk(const struct gen_dat *dat, struct bytebuf *buf)
{
	put_number(dat, buf, 0, 4);
}

static void put_cmdlines(const struct gen_dat *dat, struct bytebuf *buf)
{
	struct bytebuf text = {};

	for (const s32 *pid = gen_pids; *pid && !dat->config->busy_seconds; pid++)
		put_text(&text, "%d %s\n", *pid, gen_comm(dat->gen, *pid));
	put_block(dat, buf, &text, 8);
}

/* In the order of version 6, which is also that of their ids, from 16, in version 7. */
static void (*const parts[])(const struct gen_dat *dat, struct bytebuf *buf) = {
	put_headers, put_ftrace_formats, put_formats, put_symbols, put_printk, put_cmdlines,
};

static void put_option(const struct gen_dat *dat, struct bytebuf *buf, u16 id,
		       struct bytebuf *data)
{
	put_number(dat, buf, id, 2);
	put_block(dat, buf, data, 4);
}

static u32 buffer_count(const struct gen_dat *dat)
{
	return dat->config->instance ? BUFFERS : 1;
}

static const char *buffer_name(u32 buffer)
{
	return buffer ? "gpu" : "";
}

static void put_stats(const struct gen_dat *dat, struct bytebuf *buf)
{
	struct bytebuf text = {};

	/* A CPU that begins late with no mark is from a snapshot, which has no statistics. */
	if (dat->config->lossy_cpus && !dat->config->lost_from)
		return;
	for (u32 buffer = 0; buffer < buffer_count(dat); buffer++) {
		for (u32 cpu = 0; cpu < dat->cpu_count; cpu++) {
			if (buffer && !cpu) {
				put_string(&text, "\nBuffer: gpu\n\n");
				put_option(dat, buf, 2, &text);
			}
			put_text(&text, "CPU: %u\nentries: 0\n", cpu);
			put_text(&text, "overrun: %" PRIu64 "\n", dat->cpus[buffer][cpu].lost);
			put_text(&text, "read events: %" PRIu64, dat->cpus[buffer][cpu].events);
			put_string(&text, "");
			put_option(dat, buf, 2, &text);
		}
	}
}

static void put_padding(const struct gen_dat *dat, struct bytebuf *file)
{
	bytebuf_grow(file, -file->len % dat->page_size);
}

static void put_clock(const struct gen_dat *dat, struct bytebuf *text)
{
	put_text(text, "local [%s]\n", dat->config->clock ?: "mono");
}

/* Whether the pages end the file. They can be gigabytes, so they are then written with no copy. */
static bool pages_follow(const struct gen_dat *dat)
{
	return dat->config->container == GEN_V6 && !dat->config->instance;
}

static void put_v6_buffer(const struct gen_dat *dat, struct bytebuf *file, u32 buffer)
{
	struct bytebuf clock = {};
	size_t index, later = 0;

	put_string(file, "flyrecord");
	index = file->len;
	bytebuf_grow(file, dat->cpu_count * 16);
	put_clock(dat, &clock);
	put_block(dat, file, &clock, 8);
	put_padding(dat, file);
	for (u32 cpu = 0; cpu < dat->cpu_count; cpu++) {
		const struct bytebuf *pages = &dat->cpus[buffer][cpu].pages;

		store(dat, file->at + index + cpu * 16, file->len + later, 8);
		store(dat, file->at + index + cpu * 16 + 8, pages->len, 8);
		if (pages_follow(dat))
			later += pages->len;
		else
			put_bytes(file, pages->at, pages->len);
	}
}

static void put_v6(const struct gen_dat *dat, struct bytebuf *file)
{
	struct bytebuf data = {};
	size_t instance = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i](dat, file);
	put_number(dat, file, dat->cpu_count, 4);
	put_string(file, "options  ");
	put_clock(dat, &data);
	put_string(&data, "");
	put_option(dat, file, 4, &data);
	put_stats(dat, file);
	if (dat->config->tgids_option) {
		put_text(&data, "1000 1000\n1001 1000\n");
		put_string(&data, dat->config->busy_seconds ? "1002 1000\n1003 1000\n" : "");
		put_option(dat, file, dat->config->tgids_option, &data);
	}
	if (dat->config->instance) {
		instance = file->len + 6;
		put_number(dat, &data, 0, 8);
		put_string(&data, buffer_name(1));
		put_option(dat, file, 3, &data);
	}
	put_number(dat, file, 0, 2);
	put_v6_buffer(dat, file, 0);
	if (instance) {
		store(dat, file->at + instance, file->len, 8);
		put_v6_buffer(dat, file, 1);
	}
}

static bool is_packed(const struct gen_dat *dat)
{
	return dat->config->container > GEN_V7;
}

static void put_packed(const struct gen_dat *dat, struct bytebuf *file, const char *data,
		       size_t size)
{
	size_t header = file->len;
	uLongf room = size + size / 8 + 256, packed = room;
	char *out = bytebuf_grow(file, 8 + room) + 8;

	if (dat->config->container == GEN_V7_ZSTD)
		packed = ZSTD_compress(out, room, data, size, 1);
	else if (compress2((u8 *)out, &packed, (const u8 *)data, size, 1) != Z_OK)
		abort();
	file->len -= room - packed;
	store(dat, file->at + header, packed, 4);
	store(dat, file->at + header + 4, size, 4);
}

static size_t section_begin(const struct gen_dat *dat, struct bytebuf *file, u16 id, bool packed)
{
	put_number(dat, file, id, 2);
	put_number(dat, file, packed, 2);
	bytebuf_grow(file, 12);
	return file->len - 16;
}

static void section_end(const struct gen_dat *dat, struct bytebuf *file, size_t section)
{
	store(dat, file->at + section + 8, file->len - section - 16, 8);
}

/* Points the offset at @link to these options, and returns where their own link is. */
static size_t put_options(const struct gen_dat *dat, struct bytebuf *file, struct bytebuf *options,
			  size_t link)
{
	size_t section = section_begin(dat, file, 0, false);
	struct bytebuf end = {};

	store(dat, file->at + link, section, 8);
	put_number(dat, &end, 0, 8);
	put_option(dat, options, 0, &end);
	put_bytes(file, options->at, options->len);
	options->len = 0;
	section_end(dat, file, section);
	return file->len - 8;
}

static void put_chunks(const struct gen_dat *dat, struct bytebuf *file, const struct bytebuf *pages)
{
	size_t chunk = (size_t)CHUNK_PAGES * dat->page_size;

	put_number(dat, file, (pages->len + chunk - 1) / chunk, 4);
	for (size_t done = 0; done < pages->len; done += chunk)
		put_packed(dat, file, pages->at + done, min(chunk, pages->len - done));
}

static void put_v7_buffer(const struct gen_dat *dat, struct bytebuf *file, struct bytebuf *options,
			  u32 buffer)
{
	size_t section = section_begin(dat, file, 3, is_packed(dat)), count;
	struct bytebuf index = {};

	put_number(dat, &index, section, 8);
	put_string(&index, buffer_name(buffer));
	put_string(&index, dat->config->clock ?: "mono");
	put_number(dat, &index, dat->page_size, 4);
	count = index.len;
	bytebuf_grow(&index, 4);
	for (u32 cpu = 0, used = 0; cpu < dat->cpu_count; cpu++) {
		const struct bytebuf *pages = &dat->cpus[buffer][cpu].pages;
		size_t start;

		if (!pages->len)
			continue;
		put_padding(dat, file);
		start = file->len;
		if (is_packed(dat))
			put_chunks(dat, file, pages);
		else
			put_bytes(file, pages->at, pages->len);
		store(dat, index.at + count, ++used, 4);
		put_number(dat, &index, cpu, 4);
		put_number(dat, &index, start, 8);
		put_number(dat, &index, file->len - start - 4 * is_packed(dat), 8);
	}
	section_end(dat, file, section);
	put_option(dat, options, 3, &index);
}

static size_t put_section(const struct gen_dat *dat, struct bytebuf *file, u16 id,
			  struct bytebuf *data)
{
	size_t section = section_begin(dat, file, id, is_packed(dat));

	if (is_packed(dat))
		put_packed(dat, file, data->at, data->len);
	else
		put_bytes(file, data->at, data->len);
	section_end(dat, file, section);
	data->len = 0;
	return section;
}

static void put_v7(const struct gen_dat *dat, struct bytebuf *file)
{
	static const char *const codecs[] = { "", "none", "zlib", "zstd" };
	struct bytebuf options = {}, data = {};
	size_t link;

	put_string(file, codecs[dat->config->container]);
	put_string(file, is_packed(dat) ? "1" : "");
	link = file->len;
	bytebuf_grow(file, 8);
	if (dat->config->odd_section) {
		put_string(&data, "unknown");
		put_section(dat, file, dat->config->odd_section, &data);
	}
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		parts[i](dat, &data);
		put_number(dat, &data, put_section(dat, file, 16 + i, &data), 8);
		put_option(dat, &options, 16 + i, &data);
	}
	put_stats(dat, &options);
	put_number(dat, &data, dat->cpu_count, 4);
	put_option(dat, &options, 8, &data);
	link = put_options(dat, file, &options, link);
	for (u32 buffer = 0; buffer < buffer_count(dat); buffer++)
		put_v7_buffer(dat, file, &options, buffer);
	put_options(dat, file, &options, link);
	put_string(&data, "section");
	put_section(dat, file, 15, &data);
	free(options.at);
	free(data.at);
}

void gen_dat_finish(struct gen_dat *dat, FILE *out)
{
	struct bytebuf file = {};

	put_string(&file, dat->config->container == GEN_V6 ? "\x17\x08\x44tracing6" :
							      "\x17\x08\x44tracing7");
	put_number(dat, &file, dat->config->big_endian, 1);
	put_number(dat, &file, dat->long_size, 1);
	put_number(dat, &file, dat->page_size, 4);
	if (dat->config->container == GEN_V6)
		put_v6(dat, &file);
	else
		put_v7(dat, &file);

	fwrite(file.at, 1, file.len, out);
	for (u32 i = 0; i < BUFFERS * dat->cpu_count; i++) {
		struct bytebuf *pages = &dat->cpus[i / dat->cpu_count][i % dat->cpu_count].pages;

		if (pages->len && pages_follow(dat))
			fwrite(pages->at, 1, pages->len, out);
		free(pages->at);
	}
	free(file.at);
	free(dat);
}
