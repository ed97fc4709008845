/* SPDX-License-Identifier: GPL-2.0 */
/* The user who ran this program through sudo. */
#ifndef RECORD_SUDO_H
#define RECORD_SUDO_H

/* Makes that user the file's owner, if there is one. */
void sudo_chown(int fd);
/* Switches to that user's ids and environment, if there is one. Call it in a child, before exec. */
int sudo_become_user(void);

#endif
