/* SPDX-License-Identifier: GPL-2.0 */
/* The user who ran this program through sudo. */
#ifndef RECORD_SUDO_H
#define RECORD_SUDO_H

/* Makes that user the file's owner, if there is one. */
void sudo_chown(int fd);
/* Takes on their identity and environment, if there is one. For a child that is about to exec. */
int sudo_become_user(void);

#endif
