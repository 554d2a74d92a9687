const probe = globalThis[Symbol.for("onplan.probe")];

export default class {
  onInit(vitest) {
    this.vitest = vitest;
    this.report ??= new probe.Report("vitest");
    // The flag for this is an error in older versions.
    for (const { config } of [vitest, ...(vitest.projects || [])]) config.includeTaskLocation = true;
  }

  // Version 3 calls both of these, earlier ones the first, and later ones the second.
  onFinished(_files, errors) {
    this.end(errors);
  }

  onTestRunEnd(_modules, errors) {
    this.end(errors);
  }

  end(errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const files = this.vitest.state.getFiles();
    for (const file of files) this.add(file, file, file.projectName ? [`[${file.projectName}]`] : []);
    this.report.end(errors.length === 0 && !this.hasUnfinished);
  }

  add(task, file, titles, inherited) {
    const { state, errors } = task.result || {};
    const error = (state === "fail" && errors?.[0]) || inherited;
    const record = { file: file.filepath, title: titles.join(" > "), ...(error && probe.failure(error)) };
    if (task.tasks) {
      if (error && task.tasks.length === 0) {
        this.report.add({ ...record, outcome: task === file ? "unloadable" : "failed" });
      }
      // When a hook of a suite fails, its tests are marked as skipped.
      for (const inner of task.tasks) this.add(inner, file, [...titles, inner.name], error);
      return;
    }
    const isLeftOut = task.mode === "skip" || task.mode === "todo";
    let outcome = state === "pass" && !task.fails ? "passed" : "skipped";
    if (state === "fail" || (inherited && task.mode !== "todo")) outcome = "failed";
    else if (!isLeftOut && state !== "pass" && state !== "skip") this.hasUnfinished = true;
    this.report.add({ ...record, name: task.name, line: task.location?.line, outcome });
  }
}
