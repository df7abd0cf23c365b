// The page's addresses. The API has the same ones for plans and goals, under /api.

const part = encodeURIComponent;

/** The goal id under which the planner's transcript is kept. */
export const PLANNER = "PLAN";

export const planPath = (plan: string): string => `/plans/${part(plan)}`;
export const goalPath = (plan: string, goal: string): string => `${planPath(plan)}/goals/${part(goal)}`;
export const chatPath = (session: string): string => `/chat/${part(session)}`;
export const sessionRoute = (session: string): string => `/sessions/${part(session)}`;

export function withQuery(path: string, values: Record<string, string | number | null | undefined>): string {
  const pairs = Object.entries(values).flatMap(([name, value]) => (value == null ? [] : `${name}=${part(value)}`));
  return pairs.length === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${pairs.join("&")}`;
}
