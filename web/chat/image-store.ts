// Keeps the content of a draft's images in the browser's database, since a tab's own storage has no room for them.

const TABLE = "images";
/** A tab that was closed leaves its images behind. They go after this long. */
const KEPT_MS = 30 * 24 * 3600_000;

let opened: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("steadyhand-drafts");
    request.onupgradeneeded = () => request.result.createObjectStore(TABLE).createIndex("at", "at");
    request.onerror = () => reject(request.error);
    request.onsuccess = () => {
      const table = request.result.transaction(TABLE, "readwrite").objectStore(TABLE);
      const old = table.index("at").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEPT_MS));
      old.onsuccess = () => {
        for (const id of old.result) table.delete(id);
      };
      resolve(request.result);
    };
  });
}

/** Resolves once it is committed. Undefined where the browser refuses storage, or it is full. */
async function perform<T>(work: (table: IDBObjectStore) => IDBRequest<T>): Promise<T | undefined> {
  try {
    opened ??= open();
    const transaction = (await opened).transaction(TABLE, "readwrite");
    const request = work(transaction.objectStore(TABLE));
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    });
  } catch {
    return undefined;
  }
}

export async function keepImage(id: string, data: string): Promise<void> {
  await perform((table) => table.put({ data, at: Date.now() }, id));
}

export async function keptImage(id: string): Promise<string | undefined> {
  return (await perform<{ data: string } | undefined>((table) => table.get(id)))?.data;
}

export function forgetImage(id: string): void {
  void perform((table) => table.delete(id));
}
