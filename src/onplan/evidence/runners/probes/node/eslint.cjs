// Takes eslint's findings from its own class, which leaves the format to the user.
"use strict";
const fs = require("fs");
const { createRequire } = require("module");
const probe = require("./probe.cjs");

exports.start = (args, _settings, program) => {
  probe.leaveEnvironment();
  const at = args.findIndex((word) => word.split("=")[0] === "--max-warnings");
  const mostWarnings = at < 0 ? -1 : Number(args[at].split("=")[1] ?? args[at + 1]);
  for (const kind of new Set(classes(createRequire(fs.realpathSync(program))))) {
    const { lintFiles } = kind.prototype;
    kind.prototype.lintFiles = async function (...patterns) {
      const results = await lintFiles.apply(this, patterns);
      write(results, mostWarnings);
      return results;
    };
  }
  return args.filter((word, index) => !/^--fix(-type|-dry-run)?(=|$)/.test(word) && args[index - 1] !== "--fix-type");
};

function classes(load) {
  return ["eslint", "eslint/use-at-your-own-risk"].flatMap((name) => {
    try {
      const { ESLint, FlatESLint, LegacyESLint } = load(name);
      return [ESLint, FlatESLint, LegacyESLint].filter(Boolean);
    } catch {
      return []; // older versions have only the first
    }
  });
}

function write(results, mostWarnings) {
  const report = new probe.Report("eslint");
  const warnings = results.reduce((sum, result) => sum + result.warningCount, 0);
  const leastSeverity = mostWarnings >= 0 && warnings > mostWarnings ? 1 : 2;
  for (const { filePath: file, messages } of results) {
    for (const { severity, ruleId, line, message } of messages) {
      if (severity >= leastSeverity) report.add({ file, name: ruleId || "", line, outcome: "failed", error: message });
    }
  }
  report.end(true);
}
