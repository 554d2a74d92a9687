// Node.js loads this before every program of a check. In a known one, it changes the arguments.
"use strict";
const fs = require("fs");
const path = require("path");
const probe = require("./probe.cjs");

const program = process.argv[1] || "";
const tool = path.basename(program).match(/^(?:_|vue-)?(jest|vitest|mocha|eslint|tsc)(?:\.[cm]?js)?$/)?.[1];
// A script of the project's own may bear such a name.
const isInstalled = () => program.includes("node_modules") || fs.realpathSync(program).includes("node_modules");

if (tool && probe.settings(tool) && fs.existsSync(program) && isInstalled()) {
  const args = require(`./${tool}.cjs`).start(process.argv.slice(2), probe.settings(tool), program);
  process.argv.splice(2, Infinity, ...args);
} else if (process.env.NODE_TEST_CONTEXT && probe.settings("node:test")) {
  // `node --test` runs each file in a process of its own.
  if (!probe.isWanted(probe.settings("node:test").files, program)) process.exit(0);
  probe.leaveEnvironment();
}
