// Tool hooks are not told the workspace, so it is kept from the start of the turn.
const workspaces = (globalThis[Symbol.for("onplan.workspaces")] ??= new Map());
const holds = new Map();

export default {
  id: "onplan",
  name: "onplan",
  register(api) {
    const on = (name, handler) =>
      api.on(name, (event, ctx) => {
        if (ctx.workspaceDir) workspaces.set(ctx.agentId, ctx.workspaceDir);
        return handler(event, { session: ctx.sessionId, folder: workspaces.get(ctx.agentId) }, ctx);
      });
    const shown = (reply) => {
      if (reply.systemMessage) api.logger.warn(reply.systemMessage);
      return reply;
    };

    on("before_prompt_build", ({ prompt }, who, { trigger }) => {
      const verdict = ask("event", "continuity", who);
      const heard = shown(ask("prompt", "prompt", who, { prompt, from_person: trigger === "user" }));
      return {
        prependContext: [verdict.context, heard.context].filter(Boolean).join("\n") || undefined,
        appendSystemContext: shown(ask("start", "start", who)).context, // it outlasts a compaction there
      };
    });

    on("resolve_exec_env", (_, who) => (who.session ? { ONPLAN_SESSION: who.session } : {}));
    on("before_tool_call", ({ toolName, params }, who) => {
      const { deny } = shown(beforeTool(who, toolName, params));
      if (deny) return { block: true, blockReason: deny };
    });

    on("before_agent_finalize", (_, who) => {
      const { hold } = shown(ask("stop", "stop", who));
      holds.set(who.session, hold);
      if (hold) return { action: "revise", reason: hold };
    });
    // OpenClaw ignores `revise` once a run has changed anything. A gateway can still start another turn.
    on("agent_end", ({ success }, who, { sessionKey, agentId }) => {
      const hold = holds.get(who.session);
      holds.delete(who.session);
      if (!hold || !success) return;
      api.runtime.system.enqueueSystemEvent(hold, { sessionKey, agentId });
      api.runtime.system.requestHeartbeat({ source: "other", intent: "event", reason: "onplan", sessionKey, agentId });
    });
  },
};
