// Listens to mocha's events, which leaves its one reporter to the user.
"use strict";
const path = require("path");
const probe = require("./probe.cjs");

const program = process.env.ONPLAN_MOCHA;
delete process.env.ONPLAN_MOCHA; // so the workers of a parallel run do not report too
if (program) {
  probe.leaveEnvironment();
  const exported = require(path.join(program, "../.."));
  listen(exported.Mocha || exported.default || exported, probe.settings("mocha").files);
}

function listen(Mocha, files) {
  const report = new probe.Report("mocha");
  const { loadFilesAsync, run } = Mocha.prototype;

  // Left alone, mocha ends at the first file that does not load.
  Mocha.prototype.loadFilesAsync = async function (...options) {
    Mocha.prototype.loadFilesAsync = loadFilesAsync;
    const all = this.files;
    for (const file of all) {
      this.files = [file];
      try {
        await loadFilesAsync.apply(this, options);
      } catch (error) {
        const failing = new Mocha.Test(`loads ${path.relative("", file)}`, () => Promise.reject(error));
        this.suite.addTest(Object.assign(failing, { file: path.resolve(file), standsForFile: true }));
      }
    }
    this.files = all;
  };

  Mocha.prototype.run = function (...options) {
    Mocha.prototype.run = run;
    // Every file is loaded, since any of them may hold a hook for all tests.
    for (const kind of ["suites", "tests"]) {
      this.suite[kind] = this.suite[kind].filter((each) => probe.isWanted(files, each.file));
    }
    return watch(run.apply(this, options), report, this.options);
  };
}

function watch(runner, report, options) {
  const seen = new Set();
  const add = (test, outcome, error) => {
    seen.add(test);
    const record = { file: test.file, outcome, ...(error && probe.failure(error)) };
    if (test.standsForFile) report.add({ ...record, outcome: "unloadable" });
    else report.add({ ...record, title: test.titlePath().join(" > "), name: test.title });
  };
  runner.on("pass", (test) => add(test, "passed"));
  runner.on("pending", (test) => add(test, "skipped"));
  runner.on("fail", (failed, error) => {
    const stopped = []; // a hook that fails keeps the rest of its suite from running
    if (failed.type === "hook") failed.parent?.eachTest?.((test) => seen.has(test) || stopped.push(test));
    for (const test of stopped.length ? stopped : [failed]) add(test, test.pending ? "skipped" : "failed", error);
  });
  runner.on("end", () => report.end(Boolean(options.parallel) || seen.size >= runner.total));
  return runner;
}
