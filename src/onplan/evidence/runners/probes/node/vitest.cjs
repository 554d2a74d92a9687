// vitest takes a reporter of ours beside its own, or beside those that the command names.
"use strict";
const path = require("path");
const probe = require("./probe.cjs");

exports.start = (given, { files, related }) => {
  const args = probe.withoutBail(given);
  probe.leaveEnvironment();
  globalThis[Symbol.for("onplan.probe")] = probe; // vitest loads the reporter apart from other modules
  const added = [`--reporter=${path.join(__dirname, "vitest-reporter.mjs")}`, "--bail=0"];
  if (!probe.hasFlag(args, "--reporter")) added.unshift("--reporter=default");
  if (!args.includes("run") && !probe.hasFlag(args, "--run", "--watch", "-w")) added.push("--run");
  if (!files || args.includes("related")) return [...args, ...added];
  // A part of the suite cannot be held to a threshold of coverage.
  const rest = args.filter((word) => word !== "run" && !/^--(coverage|passWithNoTests|run$)/.test(word));
  const selected = files.length ? files : ["no-test-is-selected"];
  const flags = ["--run", "--passWithNoTests", "--coverage.enabled=false", ...added.filter((word) => word !== "--run")];
  return [related ? "related" : "run", ...selected, ...rest, ...flags];
};
