// tsc prints paths from its own folder. Where a command runs it in several, each run first says which.
"use strict";
const fs = require("fs");
const probe = require("./probe.cjs");

exports.start = (args, { announces }) => {
  probe.leaveEnvironment();
  if (announces) fs.writeSync(1, `tsc in ${process.cwd()}\n`);
  return args;
};
