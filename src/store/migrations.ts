// The store's schema, as the list of changes that build it. A released migration is never edited: add one.

export interface Migration {
  number: number;
  name: string;
  statements: string[];
}

export const MIGRATIONS: Migration[] = [
  {
    number: 1,
    name: "plans",
    statements: [
      `create table plans (
        id text primary key, repo_id text not null, created_at bigint not null,
        revision integer not null, phase text not null, state text not null)`,
      "create index plans_by_repo on plans (repo_id, created_at)",
      "create index plans_by_phase on plans (phase)",
      `create table briefs (
        plan_id text primary key, revision integer not null, text text not null, context text not null)`,
      `create table goals (
        plan_id text not null, position integer not null, revision integer not null, state text not null,
        primary key (plan_id, position))`,
      "create index goals_by_revision on goals (plan_id, revision)",
      `create table ledger (
        plan_id text not null, revision integer not null, position integer not null, at bigint not null,
        kind text not null, goal_id text, text text not null, data text not null,
        primary key (plan_id, revision, position))`,
      `create table command_keys (
        plan_id text not null, key text not null, command text not null, revision integer not null,
        primary key (plan_id, key))`,
      `create table holders (
        id text primary key, machine text not null, pid integer not null, started text not null,
        expires_at bigint not null)`,
      "create table locks (name text primary key, holder text not null)",
      `create table evidence (
        plan_id text not null, position integer not null, subject text not null, at bigint not null,
        record text not null, output text not null, primary key (plan_id, position))`,
      "create index evidence_by_subject on evidence (plan_id, subject, position)",
      `create table transcripts (
        plan_id text not null, position integer not null, edition integer not null, goal_id text,
        session text not null, role text not null, at bigint not null, kind text not null, text text not null,
        primary key (plan_id, position))`,
      "create index transcripts_by_goal on transcripts (plan_id, goal_id, position)",
      "create table capacity (login text primary key, state text not null)",
      `create table primings (
        login text not null, slot text not null, at bigint not null, outcome text not null, detail text not null,
        primary key (login, slot))`,
    ],
  },
  {
    number: 2,
    name: "sessions",
    statements: [
      `create table sessions (
        id text primary key, created_at bigint not null, revision integer not null, busy integer not null,
        state text not null)`,
      "create index sessions_by_age on sessions (created_at)",
      "create index sessions_by_busy on sessions (busy)",
      `create table images (
        session_id text not null, id text not null, type text not null, data text not null,
        primary key (session_id, id))`,
      "alter table transcripts add column turn text",
      "create table feed (position bigint primary key, change text not null)",
    ],
  },
  {
    number: 3,
    name: "outbox",
    statements: [
      "create table notify_targets (home text not null, target text not null, primary key (home, target))",
      `create table outbox (
      target text not null, source text not null, revision bigint not null, position integer not null,
      at bigint not null, topic text not null, notification text not null, state text not null,
      tries integer not null, due_at bigint not null, held_until bigint, error text,
      primary key (source, revision, position, target))`,
    ],
  },
  {
    number: 4,
    name: "rooms",
    statements: [
      "create table discord_records (name text primary key, state text not null)",
      "create table discord_threads (plan_id text primary key, room text, thread text, settled integer not null)",
    ],
  },
  {
    number: 5,
    name: "workers",
    statements: ["create table workers (id text primary key, seen_at bigint not null, state text not null)"],
  },
  // No table changes. It keeps a release that knows only version 1 of a plan's state from opening the store.
  { number: 6, name: "state versions", statements: [] },
  { number: 7, name: "test results", statements: ["alter table evidence add column report text"] },
  {
    number: 8,
    name: "tips, artifacts and command runs",
    statements: [
      `create table tips (
        repo_id text not null, id text not null, text text not null, plan_id text, goal_id text, at bigint not null,
        primary key (repo_id, id))`,
      `create table artifacts (
        plan_id text not null, id text not null, bytes integer not null, data text not null,
        primary key (plan_id, id))`,
      `create table command_runs (
        plan_id text not null, position integer not null, edition integer not null, goal_id text, holder text not null,
        at bigint not null, ended integer not null, record text not null, primary key (plan_id, position))`,
    ],
  },
  {
    number: 9,
    name: "work items and requests",
    statements: [
      `create table items (
        id text primary key, repo_id text not null, issue text, plan_id text, created_at bigint not null,
        settled integer not null, revision integer not null, state text not null)`,
      "create index items_by_repo on items (repo_id, settled)",
      "create index items_by_issue on items (issue)",
      "create index items_by_plan on items (plan_id)",
      `create table requests (
        route text not null, key text not null, content text not null, outcome text not null,
        primary key (route, key))`,
      "alter table transcripts add column ref text",
      "alter table sessions add column deleted integer not null default 0",
    ],
  },
];
