// SPDX-License-Identifier: GPL-2.0
"use strict";

module.exports = {
	root: true,
	extends: "eslint:recommended",
	env: { es2020: true },
	parserOptions: { ecmaVersion: 2020 },
	rules: {
		// The scripts share one scope, which tsc checks as a whole.
		"no-undef": "off",
		"no-unused-vars": ["error", { vars: "local" }],
		"no-mixed-spaces-and-tabs": ["error", "smart-tabs"],
		"eqeqeq": "error",
		"max-len": ["error", { code: 100, tabWidth: 8 }],
		"no-var": "error",
		"prefer-const": "error",
		"quotes": ["error", "double", { avoidEscape: true }],
		"semi": "error",
		"strict": ["error", "global"],
		// Names from a trace must stay text.
		"no-eval": "error",
		"no-restricted-properties": [
			"error",
			{ property: "innerHTML" },
			{ property: "outerHTML" },
			{ property: "insertAdjacentHTML" },
			{ object: "document", property: "write" },
		],
	},
};
