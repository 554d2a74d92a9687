// OpenCode has no stop hook. When a text ends, a message added there and then keeps the turn going, but
// a tool call may still follow. So the hold is tentative, and the next request either counts or drops it.
export const Onplan = async ({ client, directory }) => {
  const speaks = claim(directory);
  const sessions = new Map();

  const shown = (reply) => {
    const message = reply.systemMessage;
    if (message && process.argv.includes("run")) console.error(message);
    else if (message) client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
    return reply;
  };
  const lookUp = async (id) => {
    if (!sessions.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID;
      const owner = parent ? { session: (await lookUp(parent)).who.session, subagent: id } : { session: id };
      if (!sessions.has(id)) sessions.set(id, { who: { ...owner, folder: directory }, advice: [] });
    }
    return sessions.get(id);
  };
  const stop = (session, tentative) =>
    ask("stop", "stop", session.who, { plan_mode: session.settings?.agent === "plan", tentative });
  const sendBack = (session, text, noReply) =>
    client.session.prompt({
      path: { id: session.who.session },
      body: { ...session.settings, noReply, parts: [{ type: "text", text, synthetic: true, metadata: { onplan: true } }] },
    });
  const isHold = (message) => message.parts.some((part) => part.metadata?.onplan);
  const callsTool = (message) => message?.parts.some((part) => part.type === "tool");
  const hiddenPart = ({ id, sessionID }, text) => ({
    id: `prt_z${id.slice(4)}`, messageID: id, sessionID, type: "text", text, synthetic: true,
  });

  const handlers = {
    "chat.message": async ({ sessionID }, output) => {
      if (isHold(output)) return;
      const session = await lookUp(sessionID);
      const { who } = session;
      const { agent, model, system, tools } = output.message;
      const typed = output.parts.filter((part) => !part.synthetic);
      const prompt = { prompt: typed.map((part) => part.text ?? "").join(""), from_person: typed.length > 0 };
      const replies = [
        session.settings ? {} : ask("start", who.subagent ? "brief" : "start", who),
        ask("prompt", "prompt", who, { ...prompt, plan_mode: agent === "plan" }),
      ];
      // Without these, a hold would move the session to the default agent and model.
      session.settings = { agent, model, variant: model?.variant, system, tools };
      const context = replies.map((reply) => shown(reply).context).filter(Boolean).join("\n");
      if (context) output.parts.push(hiddenPart(output.message, context));
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return; // the person's own terminal
      const { who } = await lookUp(sessionID);
      Object.assign(env, { ONPLAN_SESSION: who.session, ONPLAN_SUBAGENT: who.subagent ?? "" });
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const session = await lookUp(sessionID);
      const { deny, context } = shown(beforeTool(session.who, tool, args));
      if (deny) throw new Error(deny);
      session.advice.push(context);
    },
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const session = await lookUp(sessionID);
      const error = result?.metadata?.exit ? `${result.output}\nexit ${result.metadata.exit}` : "";
      const advice = [...session.advice.splice(0), afterTool(session.who, tool, args, error).context];
      for (const text of advice.filter(Boolean)) result.output += `\n${text}`;
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      const session = await lookUp(sessionID);
      session.restoredBrief = ask("event", "brief", session.who).context;
    },
    "experimental.text.complete": async ({ sessionID, messageID }) => {
      const session = await lookUp(sessionID);
      if (session.who.subagent || session.held === messageID) return;
      const { data } = await client.session.message({ path: { id: sessionID, messageID } });
      const { hold } = data?.info.summary || callsTool(data) ? {} : stop(session, true);
      if (!hold) return;
      session.held = messageID;
      await sendBack(session, hold, true);
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const session = sessions.get(messages[0]?.info.sessionID);
      if (!session) return;
      const held = messages.find((message) => message.info.id === session.held);
      if (held && !callsTool(held)) shown(stop(session, false));
      session.held = undefined;
      const kept = messages.filter((message, index) => !(isHold(message) && callsTool(messages[index - 1])));
      messages.splice(0, messages.length, ...kept);
      if (session.restoredBrief) messages[0].parts.push(hiddenPart(messages[0].info, session.restoredBrief));
    },

    // The turn has really ended. A hold from here works in the terminal, but not under `opencode run`.
    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID ?? properties?.info?.sessionID);
      if (!session) return;
      if (type === "message.updated" && properties.info.role === "assistant") session.answer = properties.info;
      if (type !== "session.idle") return;
      const { answer, who } = session;
      session.answer = session.held = undefined;
      if (who.subagent) return void ask("event", "subagent_stop", who);
      if (answer?.finish !== "stop" || answer.error || answer.summary) return;
      const { hold } = shown(stop(session, false));
      if (hold) await sendBack(session, hold, false);
    },
  };
  const unlessDoubled = ([name, handler]) => [name, async (...args) => speaks() && handler(...args)];
  return Object.fromEntries(Object.entries(handlers).map(unlessDoubled));
};
