// jest writes its results as JSON beside whatever reporters the project has.
"use strict";
const fs = require("fs");
const path = require("path");
const { stripVTControlCharacters } = require("util");
const probe = require("./probe.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };

exports.start = (given, { files, related }) => {
  const args = probe.withoutBail(given);
  probe.leaveEnvironment();
  const report = new probe.Report("jest");
  const at = args.findIndex((word) => /^--output-?file(=|$)/i.test(word));
  const theirs = at >= 0 && (args[at].split("=")[1] || args[at + 1]);
  const output = theirs ? path.resolve(theirs) : probe.scratchFile("json");
  const wantsJson = probe.hasFlag(args, "--json");
  const began = Date.now();
  process.on("exit", () => {
    if (!fs.existsSync(output) || fs.statSync(output).mtimeMs < began - 50) return;
    const text = fs.readFileSync(output, "utf8");
    if (wantsJson && !theirs) fs.writeSync(1, text);
    try {
      convert(JSON.parse(text), report);
    } catch {
      // A report with no last line counts as cut short.
    }
  });
  const added = [...(wantsJson ? [] : ["--json"]), "--testLocationInResults", "--bail=0"];
  if (!theirs) added.push(`--outputFile=${output}`);
  if (!files || probe.hasFlag(args, "--findRelatedTests", "--runTestsByPath")) return [...added, ...args];
  // A part of the suite cannot be held to a threshold of coverage.
  const rest = args.filter((word) => !/^--(coverage|collectCoverage|passWithNoTests)(=|$)/.test(word));
  const patterns = files.map((file) => file.split(path.sep).join("/").replace(/[^\w/-]/g, "."));
  const selected = related ? ["--findRelatedTests", ...files] : files.length ? patterns : ["no-test-is-selected"];
  return [...selected, "--passWithNoTests", "--coverage=false", ...added, ...rest];
};

function convert(results, report) {
  for (const { name: file, status, message, assertionResults: tests } of results.testResults) {
    for (const test of tests) {
      const stack = stripVTControlCharacters(test.failureMessages?.[0] || "");
      report.add({
        file,
        title: [...test.ancestorTitles, test.title].join(" > "),
        name: test.title,
        line: test.location?.line,
        outcome: test.failing && test.status === "passed" ? "skipped" : OUTCOMES[test.status] || "skipped",
        error: stack.split(/\n\s+at /)[0],
        detail: probe.failure({ stack }).detail,
      });
    }
    if (status === "failed" && !tests.some((test) => test.status === "failed")) {
      const error = stripVTControlCharacters(message).replace(/^\s*● Test suite failed to run\s*/, "");
      report.add({ file, outcome: tests.length ? "failed" : "unloadable", error });
    }
  }
  report.end(!results.wasInterrupted && results.testResults.length >= results.numTotalTestSuites);
}
