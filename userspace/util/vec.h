/* SPDX-License-Identifier: GPL-2.0 */
/* Growing arrays. A zeroed one is empty. Growth moves the elements, so keep indices. */
#ifndef UTIL_VEC_H
#define UTIL_VEC_H

#include <string.h>

#include "util/alloc.h"

#define VEC(type) struct { typeof((type *)NULL) at; u32 len, cap; }

void vec_grow(void *at, u32 *cap, size_t want, size_t size);

/* Makes room for @want elements in all. */
#define vec_reserve(vec, want) do {							\
	typeof(vec) r_ = (vec);								\
	size_t w_ = (want);								\
	if (w_ > r_->cap)								\
		vec_grow(&r_->at, &r_->cap, w_, sizeof(*r_->at));			\
} while (0)

/* Returns the address of an element, or NULL if @index is NONE, which is also 0 - 1. */
#define vec_get(vec, index) ({								\
	u32 g_ = (index);								\
	g_ == NONE ? NULL : &(vec)->at[g_];						\
})

/* Appends a zeroed element and returns its address. */
#define vec_add(vec) ({									\
	typeof(vec) v_ = (vec);								\
	vec_reserve(v_, (size_t)v_->len + 1);						\
	(typeof(v_->at))memset(&v_->at[v_->len++], 0, sizeof(*v_->at));			\
})

/* Appends a copy of the value, which may be a compound literal. */
#define vec_push(vec, ...) do {								\
	typeof(vec) pv_ = (vec);							\
	vec_reserve(pv_, (size_t)pv_->len + 1);						\
	pv_->at[pv_->len] = (__VA_ARGS__);						\
	pv_->len++;									\
} while (0)

#define vec_free(vec) do {								\
	typeof(vec) f_ = (vec);								\
	free(f_->at);									\
	memset(f_, 0, sizeof(*f_));							\
} while (0)

/* Drops the elements from index @from until before @to. */
#define vec_drop(vec, from, to) do {							\
	typeof(vec) d_ = (vec);								\
	u32 from_ = (from), to_ = (to);							\
	if (from_ < to_)								\
		memmove(d_->at + from_, d_->at + to_, (d_->len - to_) * sizeof(*d_->at));	\
	d_->len -= to_ - from_;								\
} while (0)

/* Keeps the elements for which @wanted, an expression of the pointer @pos, is true. */
#define vec_filter(pos, vec, wanted) do {						\
	typeof(vec) k_ = (vec);								\
	u32 kept_ = 0;									\
	vec_for_each(pos, k_)								\
		if (wanted)								\
			k_->at[kept_++] = *pos;						\
	k_->len = kept_;								\
} while (0)

#define vec_sort(vec, cmp) do {								\
	typeof(vec) s_ = (vec);								\
	if (s_->len)									\
		qsort(s_->at, s_->len, sizeof(*s_->at), cmp);				\
} while (0)

/* A member of an element, a bool or a number of 32 or 64 bits, and its direction. */
struct sort_key {
	u32 offset, size;
	bool is_signed;
	int direction;
};

int vec_compare(const void *a, const void *b, void *keys);

#define SORT_KEY(member, direction) {							\
	offsetof(typeof(*s_->at), member), sizeof(s_->at->member),			\
	(typeof(s_->at->member))-1 < 1, direction					\
}

#define UP(member)	SORT_KEY(member, 1)
#define DOWN(member)	SORT_KEY(member, -1)

/* Sorts by each key in turn, as in vec_sort_by(&causes, DOWN(lost_ns), UP(first)). */
#define vec_sort_by(vec, ...) do {							\
	typeof(vec) s_ = (vec);								\
	struct sort_key keys_[] = { __VA_ARGS__, {} };					\
	if (s_->len)									\
		qsort_r(s_->at, s_->len, sizeof(*s_->at), vec_compare, keys_);		\
} while (0)

/* Declares @pos, a pointer to each element in turn. */
#define vec_for_each(pos, vec)								\
	for (typeof((vec)->at + 0) pos = (vec)->at; pos && pos < (vec)->at + (vec)->len; pos++)

/*
 * Binary search. Returns the first index in [@low, @high) for which @is_before is false, or @high.
 * @is_before is an expression of the index @i, which this declares; it must be true up to some
 * index and false from there on.
 */
#define bisect(i, low, high, is_before) ({						\
	u32 low_ = (low), high_ = (high);						\
	while (low_ < high_) {								\
		u32 i = low_ + (high_ - low_) / 2;					\
		if (is_before)								\
			low_ = (i) + 1;							\
		else									\
			high_ = (i);							\
	}										\
	low_;										\
})

/*
 * Counts the elements whose @member is at most @value, in an array that is sorted by @member.
 * @value is converted to the type of @member.
 */
#define vec_count_until(vec, member, value) ({						\
	typeof(vec) u_ = (vec);								\
	typeof(u_->at->member) limit_ = (value);					\
	bisect(i_, 0, u_->len, u_->at[i_].member <= limit_);				\
})

#endif
