// The routes of sessions: chats that steadyhand runs, and attached ones that the user does.

import { randomUUID } from "node:crypto";
import * as z from "zod";
import { briefFromChat, previewBrief } from "../app/chats/brief-from-chat.ts";
import { deleteChat } from "../app/chats/delete-chat.ts";
import { findGoalSession, type GoalSession } from "../app/chats/find-goal-session.ts";
import { openChat } from "../app/chats/open-chat.ts";
import { driveHere } from "../app/plans/drive-here.ts";
import type { LongRunning } from "../app/process/long-running.ts";
import type { SessionCommand } from "../core/chat/decide.ts";
import { modeOf } from "../core/chat/state.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { LONGEST_MESSAGE } from "../core/steering/messages.ts";
import { type SessionView, summarizeSession, viewSession } from "../core/views/chat.ts";
import { SIGNATURES } from "../proof/artifacts/file-type.ts";
import { type Image, imageId, type StoredSession } from "../store/sessions.ts";
import { PAGING, pageOf } from "./paging.ts";
import { folderOf, makeDraft } from "./plan-changes.ts";
import { REPO, type Route, WORDS } from "./router.ts";
import { list, PLAN, SESSION, SESSION_SUMMARY } from "./schemas.ts";

const MOST_IMAGES = 4;
const IMAGE_CHARACTERS = 4 * Math.ceil((5 * 2 ** 20) / 3);
export const LARGEST_TURN = MOST_IMAGES * IMAGE_CHARACTERS + 2 ** 20;

const IMAGE = z
  .object({
    mimeType: z.enum(Object.keys(SIGNATURES) as (keyof typeof SIGNATURES)[]),
    data: z.string().max(IMAGE_CHARACTERS).describe("Base64."),
  })
  .refine(({ data }) => !/[^A-Za-z0-9+/=]/.test(data), "must be base64")
  .refine(
    ({ mimeType, data }) => SIGNATURES[mimeType].test(Buffer.from(data.slice(0, 24), "base64").toString("latin1")),
    "is not an image of that type",
  );

const TURN = z
  .object({ text: z.string().max(100_000), images: z.array(IMAGE).max(MOST_IMAGES).default([]) })
  .refine(({ text, images }) => text.trim() !== "" || images.length > 0, "needs text or an image");

function view({ session, revision }: StoredSession): SessionView {
  return viewSession(session, revision);
}

export function addSessions(route: Route, runtime: LongRunning): void {
  const { sessions } = runtime.store;
  /** For a session that is not stored: the goal's, if it is one. */
  const ofGoal = async (id: string, error: unknown): Promise<GoalSession> =>
    (hasCode(error, "NO_SESSION") && (await findGoalSession(runtime.store, id))) || Promise.reject(error);
  const refuse = async (id: string, type: SessionCommand["type"], error: unknown): Promise<never> => {
    const { plan, activeTurnId } = await ofGoal(id, error);
    throw new Failure(
      type === "send" ? "TURN_RUNNING" : "WRONG_STATE",
      `This session is taking a turn for the plan ${plan}. Use POST /api/plans/${plan}/say, or …/pause.`,
      { details: { activeTurnId } },
    );
  };
  const change = (id: string, command: SessionCommand, images?: Image[]): Promise<StoredSession> =>
    sessions.commit(id, command, images).catch((error: unknown) => refuse(id, command.type, error));
  const commit = async (id: string, command: SessionCommand): Promise<SessionView> => view(await change(id, command));
  const again = (id: string): Promise<SessionView> => sessions.readUndeleted(id).then(view);

  route(
    "GET /sessions",
    { summary: "All sessions, newest first.", query: PAGING, answer: list(SESSION_SUMMARY) },
    async ({ query }) =>
      pageOf(await sessions.ids({ busy: false }), query, async (id) => {
        const { session, revision } = await sessions.read(id);
        return summarizeSession(session, revision);
      }),
  );
  route(
    "POST /sessions",
    {
      summary: "Opens a free chat with an agent about a repository, in a checkout of its own.",
      body: z.object({
        agent: z.string(),
        repo: REPO,
        mode: z.string().max(40).default("managed").describe("Any but `attached` is `managed`."),
      }),
      answer: SESSION,
      status: 201,
      again,
    },
    async ({ body, record }) => view(await openChat(runtime.host(), body, record)),
  );
  route("GET /sessions/:id", { summary: "A session with its turns.", answer: SESSION }, ({ id }) =>
    sessions.readUndeleted(id).then(view, (error: unknown) => ofGoal(id, error)),
  );
  route(
    "DELETE /sessions/:id",
    {
      summary: "Stops a chat's turn, and deletes the chat with its images and its checkout. Plans made of it stay.",
      answer: z.object({
        id: z.string(),
        checkoutRemoved: z.boolean().describe("If false, the server that has the checkout removes it once it can."),
      }),
    },
    async ({ id }) => ({
      id,
      checkoutRemoved: await deleteChat(runtime, id).catch((error: unknown) => refuse(id, "delete", error)),
    }),
  );
  route(
    "POST /sessions/:id/turns",
    {
      summary: "Sends a message. While a managed session is busy: 409 TURN_RUNNING, with `activeTurnId`.",
      body: TURN,
      answer: z.object({ id: z.string(), revision: z.int() }),
      status: 202,
    },
    async ({ id, key = null, body: { text, images } }) => {
      const send = { type: "send", id: randomUUID(), key, text, images: images.map(imageId) } as const;
      const { session, revision } = await change(id, send, images);
      if (modeOf(session) === "managed") runtime.worker.chat(id, runtime.changes);
      return { id: session.turns.find((turn) => key !== null && turn.key === key)?.id ?? send.id, revision };
    },
  );
  route(
    "POST /sessions/:id/turns/:turn/interrupt",
    { summary: "Ends exactly that turn, or 409.", answer: SESSION, again },
    ({ id, turn }) => commit(id, { type: "interrupt", turn }),
  );
  route(
    "POST /sessions/:id/turns/:turn/adjust",
    {
      summary: "Adds a message to exactly that turn, or 409.",
      body: z.object({ text: WORDS.max(LONGEST_MESSAGE) }),
      answer: SESSION,
      again,
    },
    ({ id, turn, body, key }) => commit(id, { type: "adjust", turn, text: body.text, key }),
  );
  route(
    "POST /sessions/:id/permissions/:permission",
    {
      summary: "Answers the agent's request for permission.",
      body: z.object({ option: z.string() }),
      answer: SESSION,
      again,
    },
    ({ id, permission, body }) => commit(id, { type: "permit", permission, option: body.option }),
  );
  route(
    "GET /sessions/:id/images/:image",
    { summary: "An image that was sent.", answer: "image/*" },
    async ({ id, image, http }) => {
      const { mimeType, data } = await sessions.image(id, image);
      return http.body(Buffer.from(data, "base64"), 200, {
        "content-type": mimeType,
        "cache-control": "private, max-age=31536000, immutable",
      });
    },
  );
  route(
    "GET /sessions/:id/plan",
    {
      summary: "What the planner would not get of the conversation.",
      answer: z.object({
        turnsLeftOut: z.int().describe("They are those that follow the first."),
        shortened: z.int().describe("Messages that lack their middle."),
        images: z.int(),
        room: z.int().describe("How many characters `text` can have, with nothing more left out."),
      }),
    },
    async ({ id }) => previewBrief(runtime.store, (await sessions.readUndeleted(id)).session),
  );
  route(
    "POST /sessions/:id/plan",
    {
      summary: "Gives the conversation to the planner, with `text` as what to make of it.",
      body: z.object({ text: WORDS.optional() }),
      answer: PLAN,
      status: 201,
      again: (id) => driveHere(runtime, id),
    },
    async ({ id, body, key = null, record }) => {
      const { session } = await sessions.readUndeleted(id);
      const folder = await folderOf(runtime, session);
      const plan = await makeDraft(runtime, folder, await briefFromChat(runtime.store, session, body.text), record);
      await sessions.commit(id, { type: "planned", plan: plan.id, key });
      return plan;
    },
  );
}
