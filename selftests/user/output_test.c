// SPDX-License-Identifier: GPL-2.0
/* Tests units, maps, and that a name from a trace stays plain text in every format. */
#include <json-c/json.h>

#include "kselftest_harness.h"
#include "output/doctor.h"
#include "output/common/table.h"
#include "output/common/phrase.h"
#include "story.h"
#include "util/bytebuf.h"

static s64 duration(const char *text)
{
	s64 ns;

	return units_parse_duration(text, &ns) ? ns : TIME_UNKNOWN;
}

TEST(durations_are_read)
{
	static const char *const bad[] = { "", ".", "ms", "-1", "1.2.3", "1e3", "16 parsecs",
					   "99999999999999999999", "9999999999s" };

	EXPECT_EQ(16000000, duration("16ms"));
	EXPECT_EQ(1500000000, duration("1.5"));
	EXPECT_EQ(500, duration(".5 us"));
	EXPECT_EQ(INT64_C(86400123456789), duration("86400.123456789"));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(TIME_UNKNOWN, duration(bad[i]));
}

TEST(durations_are_written)
{
	EXPECT_STREQ("999 ns", units_duration(999).text);
	EXPECT_STREQ("18.4 ms", units_duration(18400000).text);
	EXPECT_STREQ("1.00 s", units_duration(999999999).text);
	EXPECT_STREQ("3600 s", units_duration(3600 * NSEC_PER_SEC).text);
}

TEST(a_map_is_an_array)
{
	struct map map = {};
	u32 array[200];
	u64 seed = 0;

	memset(array, 0xff, sizeof(array));
	for (u32 step = 0; step < 20000; step++) {
		u32 key = story_random(&seed, ARRAY_SIZE(array));

		ASSERT_EQ(array[key], map_get(&map, key / 10, key % 10));
		array[key] = story_random(&seed, 2) ? step : NONE;
		if (array[key] == NONE)
			map_remove(&map, key / 10, key % 10);
		else
			map_set(&map, key / 10, key % 10, step);
	}
	map_free(&map);
}

static const char *written(enum format format, const char *name)
{
	static const struct column columns[] = { { "name", "NAME" }, { "ns", "TIME" } };
	static char text[512];
	FILE *out = fmemopen(text, sizeof(text), "w");

	if (format == FORMAT_JSON)
		json_begin(out, "test");
	table_for_each(i, cells, columns, 2, format, out, "rows", .alone = true) {
		cells[0] = cell_text(name);
		cells[1] = cell_duration(i ? 1500 : TIME_UNKNOWN);
	}
	if (format == FORMAT_JSON)
		json_end(out, &(struct diag){});
	fclose(out);
	return text;
}

TEST(a_terminal_gets_no_controls)
{
	EXPECT_STREQ("NAME            TIME\n\\x1b[2J\\x0a        -\n\\x1b[2J\\x0a  1.50 us\n",
		     written(FORMAT_TEXT, "\033[2J\n"));
	/* A C1 control, a right-to-left override, and a character that a 15-byte name cut. */
	EXPECT_EQ(28, text_width("\xc2\x9b\xe2\x80\xae\xe6\xb8"));
	EXPECT_EQ(4, text_width("\xe6\xb8\xb8\xe6\x88\x8f"));
}

TEST(a_small_share_is_not_zero)
{
	static const struct column columns[] = { { NULL, "SHARE" } };
	char text[64];
	FILE *out = fmemopen(text, sizeof(text), "w");

	table_for_each(i, cells, columns, 3, FORMAT_TEXT, out, .alone = true)
		cells[0] = cell_estimate(cell_share(i * i * i, 10000));
	fclose(out);
	EXPECT_STREQ("SHARE\n~0.0%\n<0.1%\n~0.1%\n", text);
}

static const char *limited(enum format format, u32 rows, u32 limit)
{
	static const struct column columns[] = { { "n", "N" } };
	static char text[128];
	FILE *out = fmemopen(memset(text, 0, sizeof(text)), sizeof(text), "w");

	table_for_each(i, cells, columns, rows, format, out, "all", "Some", limit, "ask")
		cells[0] = cell_uint(i * 7ULL);
	fclose(out);
	return text;
}

TEST(only_text_has_a_limit_or_leaves_a_table_out)
{
	EXPECT_STREQ("\nSome\nN\n0\n7\n  ... and 1 more; ask\n", limited(FORMAT_TEXT, 3, 2));
	EXPECT_STREQ("  ... and 3 more; ask\n", limited(FORMAT_TEXT, 3, 0));
	EXPECT_STREQ("", limited(FORMAT_TEXT, 0, 2));
	EXPECT_STREQ("n\n0\n7\n14\n", limited(FORMAT_CSV, 3, 2));
	EXPECT_STREQ("n\n", limited(FORMAT_CSV, 0, 2));
	EXPECT_STREQ(",\n\"all\":[\n{\"n\":0},\n{\"n\":7}]", limited(FORMAT_JSON, 2, 1));
	EXPECT_STREQ(",\n\"all\":[]", limited(FORMAT_JSON, 0, 1));
}

TEST(a_spreadsheet_gets_no_formula)
{
	EXPECT_STREQ("name,ns\n\"'=a(\"\"b\"\",1)\",\n\"'=a(\"\"b\"\",1)\",1500\n",
		     written(FORMAT_CSV, "=a(\"b\",1)"));
}

TEST(json_is_valid_whatever_the_name)
{
	struct json_object *doc = json_tokener_parse(written(FORMAT_JSON, "a\"\n\xff"));
	struct json_object *value;

	ASSERT_EQ(0, json_pointer_get(doc, "/rows/0/name", &value));
	EXPECT_STREQ("a\"\n\\xff", json_object_get_string(value));
	ASSERT_EQ(0, json_pointer_get(doc, "/rows/0/ns", &value));
	EXPECT_EQ(NULL, value);
	json_object_put(doc);
}

TEST(json_escapes_controls_and_keeps_the_value)
{
	char name[256] = "\xc2\x9b\xe2\x80\xae\xe6\xb8\xb8\xf0\x9f\x8e\xae", text[1024];
	const char *start = "\"\\u009b\\u202e\xe6\xb8\xb8\xf0\x9f\x8e\xae\\u0001";
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct json_object *string;

	for (int byte = 1; byte < 0x80; byte++)
		name[strlen(name)] = (char)byte;
	json_put_value(out, cell_text(name));
	fclose(out);
	EXPECT_EQ(0, strncmp(start, text, strlen(start)));
	EXPECT_EQ(NULL, strpbrk(text, "\n\033\177"));
	string = json_tokener_parse(text);
	EXPECT_STREQ(name, json_object_get_string(string));
	json_object_put(string);
}

TEST(numbers_of_every_length_are_those_of_printf)
{
	for (u64 i = 0, power = 1; i < 20000; i++, power = i % 20 ? power * 10 : 1) {
		/* Around each power of ten, and then with many groups of four digits. */
		u64 value = i < 60 ? power + i / 20 - 1 : i * 100010001 * power;
		struct cell cell = cell_uint(value);
		struct short_text text, expected;

		*cell_put_exact(text.text, &cell) = '\0';
		snprintf(expected.text, sizeof(expected.text), "%" PRIu64, value);
		ASSERT_STREQ(expected.text, text.text);
	}
}

TEST(json_rows_can_be_longer_than_its_buffer)
{
	static const s64 numbers[] = { 0, 9, 10, 99, 100, 1000, -1, -100, INT64_MAX, INT64_MIN };
	struct bytebuf name = {}, expected = {};
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	while (name.len < 100000)
		bytebuf_printf(&name, "%u ", name.len);
	for (u32 row = 0; row < ARRAY_SIZE(numbers); row++)
		bytebuf_printf(&expected, "%s\n{\"name\":\"%s\",\"n\":%jd,\"fence\":\"%u:%ju\"}",
			       row ? "," : ",\n\"rows\":[", name.at + row * 997,
			       (intmax_t)numbers[row], row, (uintmax_t)numbers[row]);
	bytebuf_printf(&expected, "]");
	json_for_each(i, cells, "name n fence", ARRAY_SIZE(numbers), out, "rows") {
		cells[0] = cell_text(name.at + i * 997);
		cells[1] = cell_int(numbers[i]);
		cells[2] = cell_fence(((struct fence_id){ i, (u64)numbers[i] }));
	}
	fclose(out);
	EXPECT_EQ(0, strcmp(expected.at, text));
	free(text);
	free(expected.at);
	free(name.at);
}

/* abi_test.sh checks the other commands by running them. */
TEST(doctor_keeps_its_released_keys)
{
	static const char *const released[][2] = {
		{ "/schema", "gpuline.doctor/1" }, { "/verdict", "failed" },
		{ "/checks/0/topic", "topic" }, { "/checks/0/verdict", "limited" },
		{ "/checks/0/found", "found" }, { "/checks/0/fix", "fix" },
	};
	struct check_result result = { "topic", { CHECK_LIMITED, "found", "fix" } };
	struct doctor_report report = { { .at = &result, .len = 1 }, CHECK_FAILED };
	struct json_object *parsed, *value;
	char text[512];
	FILE *out = fmemopen(text, sizeof(text), "w");

	json_begin(out, "doctor");
	doctor_write_json(&report, out);
	json_end(out, &(struct diag){});
	fclose(out);
	parsed = json_tokener_parse(text);
	for (size_t i = 0; i < ARRAY_SIZE(released); i++) {
		ASSERT_EQ(0, json_pointer_get(parsed, released[i][0], &value));
		EXPECT_STREQ(released[i][1], json_object_get_string(value));
	}
	json_object_put(parsed);
}

TEST_HARNESS_MAIN
