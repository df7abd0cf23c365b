// A forge in miniature, and its git. It refuses nothing that is doubled, so that the oracle can see it.

import type { Issue, IssueEvent, Job, Pull, Remark } from "../../../src/core/items/tracker.ts";
import { type Forge, forgeFailure } from "../../../src/delivery/forges/forge.ts";
import type { ItemGit } from "../../../src/delivery/items/tools.ts";
import type { Script, World } from "../world.ts";

export const LABEL = "agent";
export const MISHAP = "A mishap of the model's";

type Listed = Issue & { events: IssueEvent[]; editedAt: number | null; remarks: Remark[] };
export type ModelIssue = Listed & { pull?: Omit<Pull, "headCommit"> & { branch: string } };

export class Tracker {
  readonly world: World;
  readonly issues: ModelIssue[] = [];
  readonly branches = new Map<string, string>();
  readonly jobs = new Map<string, Job[]>();
  /** Every commit that a worker pushed, with its plan. */
  readonly pushes: { plan: string; commit: string }[] = [];
  writes = 0;
  #ids = 0;

  constructor(world: World) {
    this.world = world;
    this.branches.set("main", world.repo.commit({ parent: null, tree: { tests: "strict" } }));
  }

  /** In whole seconds, as a forge's is. */
  get now(): number {
    return this.world.now - (this.world.now % 1000);
  }

  at(number: number): ModelIssue {
    return this.issues[number - 1];
  }

  change(number: number, fields: Partial<ModelIssue> = {}): ModelIssue {
    return Object.assign(this.at(number), fields, { updatedAt: this.now });
  }

  open(by: string, body: string, isPull = false): ModelIssue {
    const number = this.issues.length + 1;
    const author = { login: by, isBot: false };
    const rest = { labels: [], events: [], remarks: [], editedAt: null, isOpen: true, updatedAt: this.now };
    this.issues.push({
      number,
      url: `issue ${number}`,
      title: "Issue",
      body,
      author,
      isPull,
      createdAt: this.now,
      ...rest,
    });
    return this.at(number);
  }

  record(number: number, by: string, kind: IssueEvent["kind"]): void {
    const actor = { login: by, isBot: false };
    this.change(number).events.push({ id: String(++this.#ids), kind, label: LABEL, actor, at: this.now });
  }

  remark(number: number, by: string, body: string, thread: string | null = null): Remark {
    const remark: Remark = {
      ...{ kind: thread ? "line" : "comment", id: ++this.#ids, author: { login: by, isBot: by === "bot" }, body },
      thread: thread ? { id: thread, path: "file", line: 1, isOld: false, hunk: "" } : null,
      ...{ asksNothing: false, createdAt: this.now, updatedAt: this.now },
    };
    this.change(number).remarks.push(remark);
    return remark;
  }

  /** As one worker reaches it. `pause` lets the others run, and may never return. */
  connect(pause: () => Promise<void>): { forge: Forge; git: ItemGit } {
    const { world } = this;
    const { repo } = world;
    const read =
      (answer) =>
      async (...args) => {
        await pause();
        if (world.fault(0.01)) throw forgeFailure("GET", 502, MISHAP);
        return structuredClone(answer(...args));
      };
    // The forge takes its time over a write, and goes on with it when the sender has died or was given a 502.
    const write =
      (carryOut) =>
      async (...args) => {
        await pause();
        const fate = world.fault(0.15) ? world.random.pick(["lost", "unanswered"]) : "answered";
        const made = { isOver: false, answer: undefined };
        const later = async function* (tracker: Tracker): Script {
          yield world.random.pick([1, 1, 8000]);
          tracker.writes++;
          Object.assign(made, { isOver: true, answer: structuredClone(carryOut(...args)) });
        };
        if (fate !== "lost") world.spawn(null, later(this));
        world.note(`write ${fate}`);
        if (fate !== "answered") throw forgeFailure("POST", 502, MISHAP);
        while (!made.isOver) await pause();
        return made.answer;
      };
    const pullOf = ({ pull }: ModelIssue): Pull => ({ ...pull, headCommit: this.branches.get(pull.branch) });
    const forge: Forge = {
      me: async () => "me",
      defaultBranch: async () => "main",
      mayWrite: read((login) => login !== "stranger"),
      labelledIssues: read(() => this.issues.filter(({ isOpen, labels }) => isOpen && labels.length > 0)),
      changedSince: read((at) => this.issues.filter(({ updatedAt }) => updatedAt >= at)),
      issue: read((number) => this.at(number)),
      events: read((number) => this.at(number).events),
      editedAt: read(({ number }) => this.at(number).editedAt),
      comments: read((number) => this.at(number).remarks.filter(({ thread }) => !thread)),
      reviews: read((number) => this.at(number).remarks.filter(({ thread }) => thread)),
      comment: write((number, body) => this.remark(number, "me", body)),
      editComment: write((id, body) => {
        const remark = this.issues.flatMap(({ remarks }) => remarks).find((one) => one.id === id);
        return Object.assign(remark, { body, updatedAt: this.now });
      }),
      reply: write((number, thread, body) => void this.remark(number, "me", body, thread.id)),
      remove: () => Promise.reject(new Error("A comment was made twice.")),
      pullsFrom: read(({ branch }) => this.issues.filter(({ pull }) => pull?.branch === branch).map(pullOf)),
      pull: read((number) => pullOf(this.at(number))),
      openPull: write(({ branch }, base, _title, body) => {
        const issue = this.open("me", "", true);
        issue.pull = {
          number: issue.number,
          url: `pull ${issue.number}`,
          state: "open",
          body,
          base,
          branch,
          conflicts: false,
        };
        return pullOf(issue);
      }),
      editPull: write((number, body) => void Object.assign(this.change(number).pull, { body })),
      jobs: read((commit) => this.jobs.get(commit) ?? []),
      failureOf: read((_commit, { name }) => ({ name, summary: "", steps: [], log: "It failed." })),
      setStatus: write((commit, status) => {
        this.jobs.set(commit, [...(this.jobs.get(commit) ?? []), { ...status, state: "green" }]);
      }),
    };
    const push = write((plan, branch) => {
      const there = this.branches.get(branch);
      if (there && !repo.ancestry(plan.tip).has(there)) return false;
      this.branches.set(branch, plan.tip);
      this.pushes.push({ plan: plan.id, commit: plan.tip });
      return true;
    });
    const git: ItemGit = {
      branches: read(() => this.branches),
      destination: async () => ({ remote: "origin", base: null }),
      headOf: async ({ branch }) => ({ repository: "acme/app", branch }),
      bring: read(() => {}),
      async compare({ tip }, _remote, commit) {
        await pause();
        const isMerged = repo.ancestry(tip).has(commit);
        return {
          isMerged,
          conflicts: !isMerged && (await repo.mirror.merge(commit, tip)).conflicts.length > 0,
          unpushed: 0,
          mergedGoals: [],
        };
      },
      async push(_item, plan, { branch }) {
        if (!(await push(plan, branch))) throw forgeFailure("A push", 409, MISHAP);
      },
      template: async () => "",
      cleaner: async () => (text) => text,
      reclaim: async () => {},
    };
    return { forge, git };
  }
}
