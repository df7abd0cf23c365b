// SHA-256 (FIPS 180-4) of a short text. Loading `node:crypto` for one digest would take a quick command a fifth of its time.

const PRIMES: number[] = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);

const fraction = (value: number): number => ((value % 1) * 2 ** 32) | 0;
const rotate = (word: number, by: number): number => (word >>> by) | (word << (32 - by));

type State = [number, number, number, number, number, number, number, number];

export function sha256(text: string): string {
  const size = Buffer.byteLength(text);
  const padded = Buffer.alloc(Math.ceil((size + 9) / 64) * 64);
  padded.write(text);
  padded[size] = 0x80;
  padded.writeUInt32BE(size * 8, padded.length - 4);
  let state = PRIMES.slice(0, 8).map((prime) => fraction(Math.sqrt(prime))) as State;
  for (let at = 0; at < padded.length; at += 64) state = compress(state, padded.subarray(at));
  return state.map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

function compress(state: State, block: Buffer): State {
  const words: number[] = [];
  const back = (steps: number): number => words[words.length - steps] ?? 0;
  let [a, b, c, d, e, f, g, h] = state;
  for (const [round, prime] of PRIMES.entries()) {
    const [x, y] = [back(15), back(2)];
    const mixed = (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
    words.push(round < 16 ? block.readInt32BE(round * 4) : (back(16) + back(7) + mixed) | 0);
    const choice = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g));
    const majority = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    const sum = h + choice + fraction(Math.cbrt(prime)) + back(1);
    [a, b, c, d, e, f, g, h] = [(sum + majority) | 0, a, b, c, (d + sum) | 0, e, f, g];
  }
  return [a, b, c, d, e, f, g, h].map((word, index) => (word + (state[index] ?? 0)) | 0) as State;
}
