// What the device keeps for one screen: its playlist, its media files and the plays that it has not yet sent.
const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export async function openStore(screen) {
  const opening = indexedDB.open(`waypost-screen-${screen}`, 1);
  opening.onupgradeneeded = () => {
    for (const name of ["state", "media", "plays"]) opening.result.createObjectStore(name);
  };
  const database = await settled(opening);

  const read = (name) => database.transaction(name).objectStore(name);
  const write = (name, change) =>
    new Promise((resolve, reject) => {
      const transaction = database.transaction(name, "readwrite", { durability: "strict" });
      change(transaction.objectStore(name));
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  const table = (name) => ({
    get: (key) => settled(read(name).get(key)),
    keys: () => settled(read(name).getAllKeys()),
    first: (count) => settled(read(name).getAll(null, count)),
    put: (key, value) => write(name, (store) => store.put(value, key)),
    remove: (keys) => write(name, (store) => keys.forEach((key) => store.delete(key))),
  });
  return { state: table("state"), media: table("media"), plays: table("plays") };
}
