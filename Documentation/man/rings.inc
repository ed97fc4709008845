.. SPDX-License-Identifier: GPL-2.0

.. option:: --dev NAME

   Only this device. *NAME* may be a shell pattern.

.. option:: --ring NAME

   Only rings of this name, or that match this pattern.
