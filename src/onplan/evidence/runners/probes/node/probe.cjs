// What the probes for Node.js share. They run inside the project's own test runner or linter.
"use strict";
const fs = require("fs");
const path = require("path");

const reports = process.env.ONPLAN_PROBE;
const { openSync, writeSync } = fs; // tests replace these
const { stringify } = JSON;
let all = {};
try {
  all = JSON.parse(fs.readFileSync(path.join(reports, "settings.json"), "utf8"));
} catch {
  // Outside a check, the probe does nothing.
}

exports.settings = (tool) => all[tool];

exports.scratchFile = (ending) => path.join(reports, `${Date.now()}000000-${process.pid}.${ending}`);

exports.Report = class {
  constructor(tool) {
    this.file = openSync(exports.scratchFile(`${tool}.jsonl`), "a");
  }

  add(record) {
    writeSync(this.file, stringify(record) + "\n");
  }

  end(isWhole) {
    this.add({ is_whole: isWhole });
  }
};

// Programs that the tests start are not ours to report on, even if they run tests.
exports.leaveEnvironment = () => {
  const preload = `--require ${stringify(path.join(__dirname, "preload.cjs"))}`;
  const options = (process.env.NODE_OPTIONS || "").replace(all["node:test"]?.options || preload, "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  delete process.env.ONPLAN_PROBE;
};

exports.isWanted = (files, file) => {
  if (!files || !file) return true;
  const real = fs.existsSync(file) ? fs.realpathSync(file) : file;
  return files.some((wanted) => real === wanted || real.startsWith(wanted + path.sep));
};

exports.hasFlag = (args, ...flags) => args.some((word) => flags.includes(word.split("=")[0]));

// Without --bail and its count, or one old failure would hide every test after it.
exports.withoutBail = (args) =>
  args.filter((word, at) => !/^(--bail|-b)(=|$)/.test(word) && !(/^\d+$/.test(word) && args[at - 1] === "--bail"));

// An error's own words, and the first places in its stack that are the project's.
exports.failure = (error) => {
  const frames = String(error?.stack || "")
    .split("\n")
    .filter((line) => /^\s+at .*:\d+/.test(line) && !/node_modules|node:/.test(line));
  const words = error?.message === undefined ? String(error) : `${error.name || "Error"}: ${error.message}`;
  return { error: words.trim(), detail: frames.slice(0, 3).join("\n") };
};
