// What the door and the thread that runs discord.js say to each other.

import type { APIInteraction, APIMessage } from "discord.js";
import type { Permission } from "./faults.ts";

export interface Login {
  token: string;
  apiUrl: string | undefined;
  rooms: string[];
}

export interface Request {
  method: "get" | "post" | "patch" | "put";
  route: `/${string}`;
  body?: object;
  query?: Record<string, string>;
  file?: { name: string; text: string };
  /** False where the route has a token of its own. */
  auth?: boolean;
}

export interface Bot {
  id: string;
  name: string;
  application: string;
  /** The roles that Discord made for it. They have its name, so a mention often picks one. */
  roles: string[];
  /** By room, where it could be told. */
  lacks: Record<string, Permission[]>;
}

export type Event =
  /** Whatever happened since the last event may have been missed. */
  | { kind: "connected" }
  | { kind: "message"; message: APIMessage }
  | { kind: "interaction"; interaction: APIInteraction }
  /** A message of the channel or, with none, the channel itself. */
  | { kind: "deleted"; channel: string; message: string | null };

export type ClientCommand = { id: number; request: Request } | "close";

/** `status` is null if Discord gave no answer. */
export interface RequestFailure {
  status: number | null;
  code: number;
  message: string;
}

export type Report =
  | { kind: "ready"; bot: Bot }
  | { kind: "event"; event: Event }
  | { kind: "answer"; id: number; value: unknown }
  | { kind: "trouble"; id: number | null; trouble: RequestFailure }
  | { kind: "closed"; code: number };
