// Pushes a plan's work, and opens a pull request for it through `gh`. The user's checkout and branches stay as they are.

import { text } from "node:stream/consumers";
import which from "which";
import { writeReport } from "../app/views/report.ts";
import { Failure } from "../core/errors.ts";
import type { Plan } from "../core/plan/state.ts";
import { viewPlan } from "../core/views/status.ts";
import { clip, count, paragraphs, quote, shortCommit } from "../core/words.ts";
import { objectsAdded } from "../git/filters/lfs.ts";
import { redirectsGit } from "../git/git.ts";
import { currentBranch } from "../git/repository/read.ts";
import { supervise } from "../system/processes.ts";
import { stripControl } from "../system/text.ts";
import type { Host } from "../worker/host.ts";
import { type Delivered, type Delivery, type DeliveryOptions, recordDelivery, withDelivery } from "./prepare.ts";
import { commitsAhead, destinationOf } from "./remote.ts";
import { requireChecksPass } from "./require-checks.ts";

export interface PullRequestResult extends Delivered {
  /** "updated": one was open already. It has the commits now, and keeps its description. */
  outcome: "opened" | "updated";
  url: string;
  remote: string;
  branch: string;
  /** Null for the repository's default branch. */
  base: string | null;
}

/** GitHub's limits, in characters. */
const LONGEST_TITLE = 256;
const LONGEST_BODY = 65_536;
const ADDRESS = /https?:\/\/\S+/g;

export function openPullRequest(host: Host, plan: Plan, options: DeliveryOptions): Promise<PullRequestResult> {
  return withDelivery(host, plan, options, request);
}

async function request(delivery: Delivery): Promise<PullRequestResult> {
  const { context, plan, root, part, commit, name, warnings, notices } = delivery;
  const { through, goals } = part;
  const gh = await which("gh", { path: context.env.PATH, nothrow: true });
  if (!gh) throw failed("Nothing was pushed: `gh` is not on PATH. Install the GitHub CLI, and run `gh auth login`.");
  const current = await currentBranch(root);
  const { remote, owner, base } = await destinationOf(root, current === plan.branch.name ? null : current);
  const branch = through ? `${plan.branch.name}-through-${through.toLowerCase()}` : plan.branch.name;
  await requireChecksPass(delivery, commit, name, "Nothing was pushed.");
  const body = await bodyOf(delivery);
  const synced = plan.goals.flatMap(({ id, sync }) => (sync && !sync.isOwn && goals.includes(id) ? sync.commit : []));
  const unpushed = base ? await commitsAhead(root, [plan.base, ...synced], base.tip) : 0;
  if (unpushed > 0) {
    warnings.push(`It includes ${count(unpushed, "commit")} from outside the plan that ${remote}/${base?.name} lacks.`);
  }

  context.progress(`Pushing ${branch} to ${remote}.`);
  const push = async (args: string[]): Promise<void> => {
    const { ok, said } = await run(delivery, "git", args);
    if (!ok) throw failed(`${branch} could not be pushed to ${remote}. Mend this, and try again:\n${said}`);
  };
  // Git LFS leaves this to a pre-push hook, which the user may not have.
  if ((await objectsAdded(context.mirror, [part.commit], [plan.base])).size > 0)
    await push(["lfs", "push", "--", remote, commit]);
  await push(["push", "--no-follow-tags", "--", remote, `${commit}:refs/heads/${branch}`]);

  const suffix = through ? `, through ${through}` : "";
  const title = [...plan.title].slice(0, LONGEST_TITLE - suffix.length).join("") + suffix;
  const places = ["--head", owner ? `${owner}:${branch}` : branch, ...(base ? ["--base", base.name] : [])];
  const created = await run(delivery, gh, ["pr", "create", ...places, "--title", title, "--body-file", "-"], body);
  const exists = !created.ok && created.said.includes("already exists");
  const url = (created.ok ? created.stdout : exists ? created.said : "").match(ADDRESS)?.at(-1);
  if (!url) {
    throw failed(
      `${branch} was pushed to ${remote}, but gh named no pull request. Mend this, and try again:\n${created.said}`,
    );
  }
  await recordDelivery(delivery, `Pushed ${shortCommit(commit)} to ${remote} as ${branch}, for ${url}`);
  const outcome = exists ? "updated" : "opened";
  const destination = { remote, branch, base: base?.name ?? null };
  return { id: plan.id, outcome, url, ...destination, commit, through, goals, warnings, notices };
}

function failed(message: string): Failure {
  return new Failure("PULL_REQUEST_FAILED", message);
}

async function bodyOf({ context: { store, home, masker }, plan, part, warnings }: Delivery): Promise<string> {
  const { revision, driven } = await store.plans.read(plan.id);
  const report = await writeReport({ store, home }, plan, viewPlan({ plan, revision, driven }));
  const partial = part.through && `This has only ${part.goals.join(", ")}. The report is of the whole plan.`;
  const body = masker.clean(
    stripControl(paragraphs(...[partial, ...warnings].map((note) => note && quote(note)), report)),
  );
  if (body.length <= LONGEST_BODY) return body;
  // Said first, since the cut may fall inside a code block.
  const note = quote(`The report is cut to fit. \`steadyhand report ${plan.id}\` prints all of it.`);
  const cut = paragraphs(note, body).slice(0, LONGEST_BODY);
  return cut.slice(0, cut.lastIndexOf("\n") + 1);
}

/** Runs a program as the user would, so that their credentials and their pre-push hook apply. */
async function run(
  { context: { env: given, holder, masker, signal }, root }: Delivery,
  command: string,
  args: string[],
  input = "",
): Promise<{ ok: boolean; stdout: string; said: string }> {
  signal.throwIfAborted();
  const own = Object.fromEntries(
    Object.entries(given).filter(([name]) => !redirectsGit(name) || name === "GIT_ASKPASS"),
  );
  const env = { ...own, GIT_TERMINAL_PROMPT: "0", GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1" };
  const { child, exited, end } = supervise({ command, args, cwd: root, env, holder });
  signal.addEventListener("abort", end);
  child.stdin.end(input);
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), exited.finally(end)]);
  signal.removeEventListener("abort", end);
  signal.throwIfAborted();
  const said = "error" in exit ? exit.error.message : `${stdout}${stderr}`;
  return { ok: "code" in exit && exit.code === 0, stdout, said: clip(masker.clean(said).trim(), 3000) };
}
