.. SPDX-License-Identifier: GPL-2.0

.. option:: -i FILE, --input FILE

   Read *FILE*, as if it were the operand: a trace, ``-`` for standard input, or
   a tracefs directory. The default is ``trace.dat``.
