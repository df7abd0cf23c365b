// Discord's gateway, version 10 in JSON, as its documentation has it: hello, identify, heartbeats, resume and close codes.

import { WebSocketServer } from "ws";

const INTENT = { guilds: 1 << 0, guildMessages: 1 << 9, messageContent: 1 << 15 };
const LONGEST_PAYLOAD = 4096;
const PAYLOADS_A_MINUTE = 120;
const ENDS_SESSION = [1000, 1001];

/** `state` gives the token, whether the privileged intent is allowed, and what a new session is told. */
export function gateway(server, state) {
  const sessions = new Map();
  const sockets = new WebSocketServer({ server });
  let identified = 0;
  let tooSoon = 0;

  function emit(session, t, d) {
    const packet = JSON.stringify({ op: 0, s: session.packets.length + 1, t, d });
    session.packets.push(packet);
    session.socket?.send(packet);
  }

  sockets.on("connection", (socket, { url }) => {
    const send = (op, d = null) => socket.send(JSON.stringify({ op, d, s: null, t: null }));
    let session = null;
    socket.on("error", () => {});
    const heardAt = [];
    socket.on("close", (code) => {
      if (session?.socket !== socket) return;
      session.socket = null;
      if (ENDS_SESSION.includes(code)) sessions.delete(session.id);
    });
    if (new URLSearchParams(url.split("?")[1]).get("v") !== "10") return socket.close(4012);
    send(10, { heartbeat_interval: 41_250 });
    socket.on("message", (bytes) => {
      if (bytes.length > LONGEST_PAYLOAD) return socket.close(4002);
      heardAt.push(Date.now());
      if (heardAt.at(-PAYLOADS_A_MINUTE - 1) > Date.now() - 60_000) return socket.close(4008);
      const { op, d } = JSON.parse(bytes);
      if (op === 1) return send(11);
      if (op !== 2 && op !== 6) return session || socket.close(4003);
      if (session) return socket.close(4005);
      if (d.token !== state.token) return socket.close(4004);
      if (op === 6) {
        session = sessions.get(d.session_id);
        if (!session) return send(9, false);
        session.socket = socket;
        for (const packet of session.packets.slice(d.seq)) socket.send(packet);
        return emit(session, "RESUMED", {});
      }
      if (d.intents & INTENT.messageContent && !state.contentIntent) return socket.close(4014);
      if (tooSoon-- > 0) return send(9, false);
      const id = `session-${++identified}`;
      session = { id, socket, intents: d.intents, packets: [] };
      sessions.set(id, session);
      emit(session, "READY", { v: 10, session_id: id, resume_gateway_url: state.gatewayUrl, ...state.ready() });
      if (d.intents & INTENT.guilds) emit(session, "GUILD_CREATE", state.guild());
    });
  });

  return {
    identified: () => identified,
    connected: () => [...sessions.values()].filter(({ socket }) => socket).length,
    dispatch(t, d) {
      for (const session of sessions.values()) {
        if (t.startsWith("MESSAGE_") && !(session.intents & INTENT.guildMessages)) continue;
        const hidden = t === "MESSAGE_CREATE" && !(session.intents & INTENT.messageContent);
        emit(session, t, hidden ? { ...d, content: "", attachments: [] } : d);
      }
    },
    /** Cuts every connection. With `forget`, none can be resumed, and what happens meanwhile is never replayed. */
    drop({ forget = false } = {}) {
      for (const session of sessions.values()) session.socket = null;
      for (const socket of sockets.clients) socket.terminate();
      if (forget) sessions.clear();
    },
    askToReconnect() {
      for (const session of sessions.values())
        session.socket?.send(JSON.stringify({ op: 7, d: null, s: null, t: null }));
    },
    /** The next identify is answered as one over `max_concurrency` is. */
    refuseIdentify() {
      tooSoon = 1;
    },
    sendRaw(t, d) {
      for (const session of sessions.values()) emit(session, t, d);
    },
  };
}
