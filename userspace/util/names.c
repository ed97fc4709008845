// SPDX-License-Identifier: GPL-2.0
#include "util/map.h"
#include "util/names.h"
#include "util/vec.h"

struct names {
	VEC(char *) texts;
	/* The key is a text's hash, and its rank among the texts with that hash. */
	struct map index;
};

struct names *names_new(void)
{
	struct names *names = xcalloc(1, sizeof(*names));

	vec_push(&names->texts, NULL);
	return names;
}

void names_free(struct names *names)
{
	if (!names)
		return;
	vec_for_each(text, &names->texts)
		free(*text);
	vec_free(&names->texts);
	map_free(&names->index);
	free(names);
}

static u64 hash_text(const char *text, size_t len)
{
	u64 hash = len, word;

	for (; len >= sizeof(word); len -= sizeof(word), text += sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		hash = hash_pair(hash, word);
	}
	for (word = 0; len; len--)
		word = word << 8 | (u8)*text++;
	return hash_pair(hash, word);
}

u32 names_add(struct names *names, const char *text, size_t len)
{
	u32 name, rank;
	u64 hash;

	len = len ? strnlen(text, len) : 0;
	if (!len)
		return NAME_UNKNOWN;

	hash = hash_text(text, len);
	for (rank = 0; (name = map_get(&names->index, hash, rank)) != NONE; rank++)
		if (!strncmp(names->texts.at[name], text, len) && !names->texts.at[name][len])
			return name;

	name = names->texts.len;
	map_set(&names->index, hash, rank, name);
	vec_push(&names->texts, xstrndup(text, len));
	return name;
}

const char *names_get(const struct names *names, u32 name)
{
	return names->texts.at[name];
}

u32 names_count(const struct names *names)
{
	return names->texts.len;
}
