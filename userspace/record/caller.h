/* SPDX-License-Identifier: GPL-2.0 */
/* The user who ran this program through sudo. */
#ifndef RECORD_CALLER_H
#define RECORD_CALLER_H

/* Makes that user the file's owner, if there is one. */
void caller_give(int fd);
/* Takes on their identity and environment, if there is one. For a child that is about to exec. */
int caller_become(void);

#endif
