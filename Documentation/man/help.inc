.. SPDX-License-Identifier: GPL-2.0

.. option:: -h, --help

   List the options.
