.. SPDX-License-Identifier: GPL-2.0

.. option:: --pid PID

   Only this process or thread.

.. option:: --comm NAME

   Only processes or threads of this name, or that match this pattern.
