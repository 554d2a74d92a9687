// mocha may start again in a second process, so the listener is one of the modules that it is told to require.
"use strict";
const fs = require("fs");
const path = require("path");
const probe = require("./probe.cjs");

exports.start = (args, _settings, program) => {
  process.env.ONPLAN_MOCHA = fs.realpathSync(program);
  return ["--require", path.join(__dirname, "mocha-listener.cjs"), "--no-bail", ...probe.withoutBail(args)];
};
