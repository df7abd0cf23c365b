// Starts the server that the tests on PostgreSQL share. Each has a database of its own there.

import { startPostgres } from "./postgres.mjs";

export default async function setup({ provide }) {
  const server = await startPostgres();
  provide("postgres", server.url);
  return server.remove;
}
