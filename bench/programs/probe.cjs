// Loaded into a process that is measured. On SIGWINCH, and at its exit, it prints what it has used as a line of JSON.

const { writeSync } = require("node:fs");

const tell = () => writeSync(1, `${JSON.stringify({ uptime: process.uptime(), ...process.resourceUsage() })}\n`);
process.on("SIGWINCH", tell).on("exit", tell);
