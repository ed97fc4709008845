// SPDX-License-Identifier: GPL-2.0
"use strict";

module.exports = require("../../userspace/output/timeline/page/.eslintrc.js");
