// mocha may start again in a second process, so the listener is one of the modules that it is told to require.
"use strict";
const path = require("path");

exports.start = (args, _settings, program) => {
  process.env.ONPLAN_MOCHA = require("fs").realpathSync(program);
  return ["--require", path.join(__dirname, "mocha-listener.cjs"), ...args];
};
