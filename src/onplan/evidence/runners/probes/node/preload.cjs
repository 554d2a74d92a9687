// Node.js loads this before every program of a check. In a known one, it changes the arguments.
"use strict";
const path = require("path");
const probe = require("./probe.cjs");

const TOOLS = { jest: "jest", vitest: "vitest", mocha: "mocha", _mocha: "mocha", eslint: "eslint", tsc: "tsc", "vue-tsc": "tsc" };
const program = process.argv[1] || "";
const name = path.basename(program).replace(/\.[cm]?js$/, "");
const tool = Object.keys(TOOLS).includes(name) && TOOLS[name];

if (tool && probe.settings(tool)) {
  const args = require(`./${tool}.cjs`).start(process.argv.slice(2), probe.settings(tool), program);
  process.argv.splice(2, Infinity, ...args);
} else if (process.env.NODE_TEST_CONTEXT && probe.settings("node:test")) {
  // `node --test` runs each file in a process of its own.
  if (!probe.isWanted(probe.settings("node:test").files, program)) process.exit(0);
  probe.leaveEnvironment();
}
