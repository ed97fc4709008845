.. SPDX-License-Identifier: GPL-2.0

.. option:: --from TIME

   Only what lasted until this long after the start of the trace, or longer.

.. option:: --to TIME

   Only what had begun by this long after the start of the trace.
