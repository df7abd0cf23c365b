// Gives each checkout in use a small number and a port that no other has, whichever home it belongs to.

import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort, { clearLockedPorts, portNumbers } from "get-port";
import { type Lock, tryLock } from "../system/lock.ts";

export interface Slot extends Lock {
  number: number;
  port: number;
}

/** The ranges end below 32768, where the system starts to hand out ports of its own accord. */
const FIRST_PORT = 20_000;
const PORTS_PER_SLOT = 50;
const RANGES = 250;

/** By the checkout's path. */
const lastSlots = new Map<string, number>();

/** The slot that this checkout had last, since a program that waits there was told of it, or else the lowest free one. */
export async function takeSlot(checkout: string): Promise<Slot> {
  const last = lastSlots.get(checkout);
  let slot = last ? await trySlot(last) : null;
  for (let number = 1; !slot; number++) slot = await trySlot(number);
  lastSlots.set(checkout, slot.number);
  return slot;
}

async function trySlot(number: number): Promise<Slot | null> {
  const lock = tryLock(join(tmpdir(), `steadyhand-slots-${process.getuid?.()}`, String(number)));
  if (!lock) return null;
  try {
    return { number, port: await freePort(number), release: lock.release };
  } catch (error) {
    lock.release();
    throw error;
  }
}

function freePort(slot: number): Promise<number> {
  const first = FIRST_PORT + (slot % RANGES) * PORTS_PER_SLOT;
  clearLockedPorts(); // the slot keeps others off this range, and short checkouts would soon use up all of it
  return getPort({ port: portNumbers(first, first + PORTS_PER_SLOT - 1) });
}
