// Plays the forge and the worker "w" for one work item, and passes the item's commands on to its plan.

import { decideItem } from "../../../src/core/items/decide.ts";
import { nextOfItem } from "../../../src/core/items/next.ts";
import { createItem } from "../../../src/core/items/state.ts";
import { type Drive, ready } from "../plan-driver.ts";

export const ISSUE = { key: "k", number: 7, url: "/issues/7", title: "Bug", labelling: "l1", digest: "d1" };
export const PULL = { number: 8, url: "/pulls/8" };
export const HEAD = { remote: "fork", branch: "work" };
export const THREAD = { id: "t1", path: "a.js", line: 3, isOld: false, hunk: "" };

export const done = (given = {}): Drive => ready(given).finish().publish().final();
export const job = (name: string, state = "red", more = {}) => ({ name, state, url: null, summary: "", ...more });

let remarks = 0;
/** A maintainer's comment on the pull request, unless `more` says otherwise. */
export function remark(body: string, more = {}) {
  const author = { login: "mate", isBot: false };
  const usual = { kind: "comment", on: "pull", access: true, asksNothing: false, thread: null, createdAt: 100 };
  return { id: ++remarks, author, body, ...usual, ...more };
}

export class Follow {
  item;
  news: string[] = [];
  commands = [];
  now = 1000;
  readonly drive: Drive | null;

  constructor(drive: Drive | null = done(), given = {}) {
    this.drive = drive;
    this.item = createItem({ id: "item", repoId: "repo", remote: "origin", plan: "plan", ...given }, 0);
    this.send({ type: "takeLease", holder: "w", isHeld: false });
  }

  get state() {
    return { item: this.item, plan: this.drive?.plan ?? null };
  }

  get work() {
    return nextOfItem(this.state);
  }

  get kinds(): string[] {
    return this.work.map(({ kind }) => kind);
  }

  send(command): this {
    ({ item: this.item, news: this.news, commands: this.commands } = decideItem(this.state, command, this.now));
    for (const each of this.commands) this.drive.send(each);
    return this;
  }

  result(type: string, more = {}): this {
    return this.send({ type, epoch: this.item.epoch, ...more });
  }

  talk(more = {}): this {
    return this.result("sawTalk", { pull: null, stop: null, remarks: [], asked: {}, ...more });
  }

  say(...remarks): this {
    return this.talk({ remarks });
  }

  ci(...jobs): this {
    return this.result("sawCi", { ci: { commit: this.item.pushed.commit, jobs } });
  }

  branches(more = {}): this {
    return this.result("sawBranches", { branches: { head: null, base: "m1", conflicting: null, ...more } });
  }

  /** Does all that is owed, short of a round. */
  settle(): this {
    for (;;) {
      const [work] = this.work;
      if (work?.kind === "name") this.result("named", { head: HEAD, base: "main", notices: [] });
      else if (work?.kind === "push") this.result("pushed", { commit: work.commit });
      else if (work?.kind === "open") this.result("opened", { pull: PULL });
      else if (work?.key) this.result("wrote", { key: work.key, version: work.version });
      else return this;
      if (JSON.stringify(this.work[0]) === JSON.stringify(work)) throw new Error(`${work.kind} is still owed.`);
    }
  }

  round(failures = []): this {
    return this.result("round", { round: this.work.find((one) => !one.key), failures });
  }

  /** Takes the plan's last goal to its end, and the plan too. */
  land(): this {
    this.drive.on(this.drive.plan.goals.at(-1).id).finish().publish().final();
    return this;
  }
}

/** Its pull request is open, and nothing is owed. */
export const opened = (drive = done(), given = {}): Follow => new Follow(drive, given).settle();
