// SPDX-License-Identifier: GPL-2.0
/*
 * Only the "field:" lines of a format matter here. libtraceevent would also evaluate the C
 * expressions of every print format, which is slow and not safe on a damaged file.
 */
#include "input/binary/pages.h"
#include "trace/parse.h"

/* Bits of common_flags. */
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define FLAG_NMI	0x40

void formats_set_header(struct formats *formats, struct span header_page)
{
	formats->layout.long_size = parse_long_size(header_page) ?: formats->layout.long_size;
}

static bool role_is_number(enum role role)
{
	return ROLE_BIT(role) & ROLES_NUMBER || role == F_WORD || role == F_CALLER;
}

/* Returns an enum field_shape, or -1 if a field of this type cannot have that role. */
static int field_shape(const struct field_line *line, enum role role)
{
	bool data_loc = span_starts(line->type, "__data_loc");

	if (data_loc || span_starts(line->type, "__rel_loc")) {
		if (role_is_number(role) || line->size != sizeof(u32))
			return -1;
		return data_loc ? SHAPE_DATA_LOC : SHAPE_REL_LOC;
	}
	/* A stack is declared with eight entries, and has as many as fit the record. */
	if (!role_is_number(role) && (!line->size || role == F_STACK))
		return SHAPE_TAIL;
	if (!role_is_number(role))
		return line->array ? SHAPE_ARRAY : -1;

	switch (line->array ? 0 : line->size) {
	case sizeof(u64):
		return SHAPE_U64;
	case sizeof(u32):
		return line->is_signed && ROLE_BIT(role) & ROLES_NUMBER & ~ROLES_HEX ?
		       SHAPE_S32 : SHAPE_U32;
	case sizeof(u16):
		return SHAPE_U16;
	case sizeof(u8):
		return SHAPE_U8;
	default:
		return -1;
	}
}

/* Returns false if a required field is missing or has an unusable type. */
static bool binding_add_field(struct binding *binding, struct span text, enum role role)
{
	struct span name = span_of(binding->tp->tracepoint->fields[role]);
	bool optional = name.at[name.len - 1] == '?';
	struct field_line line;
	u32 i = binding->count;
	int shape;

	name.len -= optional;
	if (!parse_format_field(text, name, &line))
		return optional;
	shape = field_shape(&line, role);
	if (shape < 0)
		return optional;
	if (shape == SHAPE_TAIL)
		line.size = 0;

	for (; i && shape <= SHAPE_U32 && binding->fields[i - 1].shape > shape; i--)
		binding->fields[i] = binding->fields[i - 1];
	binding->fields[i] = (struct field){
		line.offset, line.size, role, shape, span_find(line.type, "64") ? sizeof(u64) : 0,
	};
	binding->count++;
	binding->wide += shape == SHAPE_U64;
	binding->narrow += shape == SHAPE_U64 || shape == SHAPE_U32;
	binding->has |= ROLE_BIT(role);
	binding->size = max(binding->size, (u32)(line.offset + line.size));
	return true;
}

void formats_add(struct formats *formats, struct span system, struct span text)
{
	struct binding binding = { .size = COMMON_SIZE };
	const struct tracepoint *point;
	u64 id;

	if (!span_eat(&text, "name: "))
		return;
	binding.tp = tracepoints_find(&formats->decoder->tracepoints, system,
				      span_split(&text, '\n'));
	if (!binding.tp || !span_number_after(text, "ID:", &id) || id > UINT16_MAX)
		return;

	point = binding.tp->tracepoint;
	binding.types = point->incidental ? 0 : BIT(point->type);
	for (enum role role = 0; role < ROLES; role++) {
		if (!point->fields[role] || binding_add_field(&binding, text, role))
			continue;
		/* A file may have every format, so this matters only if the event occurs. */
		binding.tp->bad_field = point->fields[role];
		binding.types = 0;
		break;
	}
	binding.tp->recorded = !binding.tp->bad_field;

	while (formats->by_id.len <= id)
		vec_add(&formats->by_id);
	formats->by_id.at[id] = formats->by_id.at[id] ?: xmalloc(sizeof(binding));
	*formats->by_id.at[id] = binding;
}

void formats_free(struct formats *formats)
{
	vec_for_each(binding, &formats->by_id)
		free(*binding);
	vec_free(&formats->by_id);
}

static void formats_read_stack(struct formats *formats, const struct field *field,
			       struct span bytes, struct record *record)
{
	struct page_layout layout = formats->layout;

	layout.long_size = field->width ?: layout.long_size;
	record->stack = formats->stack;
	record->addresses = formats->addresses;
	for (; bytes.len >= layout.long_size; span_skip(&bytes, layout.long_size)) {
		u64 address = page_load_long(&layout, bytes.at);

		/* Older kernels end a stack with all ones. */
		if (!address || address == UINT64_MAX || address == UINT32_MAX ||
		    record->depth == LIMIT_STACK)
			break;
		formats->addresses[record->depth] = address;
		formats->stack[record->depth++] = symbols_frame(&formats->decoder->symbols,
								address);
	}
}

static __always_inline bool formats_read_bytes(struct formats *formats, const struct field *field,
					       struct page_record raw, struct record *record,
					       bool swap)
{
	u32 offset = field->offset, size = field->size;
	struct span bytes;

	if (field->shape == SHAPE_DATA_LOC || field->shape == SHAPE_REL_LOC) {
		u32 location = load_u32(raw.data + offset, swap);

		offset = (u16)location + (field->shape == SHAPE_REL_LOC ? offset + size : 0);
		size = location >> 16;
		if (offset + size > raw.size)
			return false;
	} else if (field->shape == SHAPE_TAIL) {
		size = raw.size - offset;
	}

	bytes = (struct span){ raw.data + offset, size };
	if (field->role == F_STACK)
		formats_read_stack(formats, field, bytes, record);
	else if (field->role == F_TEXT)
		record->text = span_split(&bytes, '\0');
	else
		record->value[field->role] = source_name(formats->decoder->source, bytes);
	return true;
}

static __always_inline bool formats_read_fields(struct formats *formats,
						const struct binding *binding,
						struct page_record raw, struct record *record,
						bool swap)
{
	const struct field *field = binding->fields;

	record->pid = max((s32)load_u32(raw.data + COMMON_PID, swap), PID_UNKNOWN);
	for (; field < binding->fields + binding->wide; field++)
		record->value[field->role] = load_u64(raw.data + field->offset, swap);
	for (; field < binding->fields + binding->narrow; field++)
		record->value[field->role] = load_u32(raw.data + field->offset, swap);
	for (; field < binding->fields + binding->count; field++) {
		const char *at = raw.data + field->offset;

		if (field->shape == SHAPE_S32)
			record->value[field->role] = (s32)load_u32(at, swap);
		else if (field->shape == SHAPE_U16)
			record->value[field->role] = load_u16(at, swap);
		else if (field->shape == SHAPE_U8)
			record->value[field->role] = (u8)*at;
		else if (!formats_read_bytes(formats, field, raw, record, swap))
			return false;
	}
	return true;
}

static enum irq_context flags_context(u8 flags)
{
	if (!(flags & (FLAG_NMI | FLAG_HARDIRQ | FLAG_SOFTIRQ)))
		return CONTEXT_TASK;
	if (flags & FLAG_NMI)
		return CONTEXT_NMI;
	return flags & FLAG_HARDIRQ ? CONTEXT_HARDIRQ : CONTEXT_SOFTIRQ;
}

bool formats_read(struct formats *formats, const struct binding *binding, struct page_record raw,
		  struct record *record)
{
	if (raw.size < binding->size)
		return false;
	record->context = flags_context(raw.data[COMMON_FLAGS]);
	record->has = binding->has;
	record->depth = 0;
	if (!(formats->layout.swap ? formats_read_fields(formats, binding, raw, record, true) :
				     formats_read_fields(formats, binding, raw, record, false)))
		return false;
	if (record_has(record, F_CALLER))
		record->caller = symbols_frame(&formats->decoder->symbols, record->value[F_CALLER]);
	return true;
}
