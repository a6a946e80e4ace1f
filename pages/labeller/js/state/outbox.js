// Work waits in localStorage until the server says that it is committed.
//
// Each item has a storage key of its own, so two tabs never overwrite each other's. The key
// holds the workspace and the person, so nobody delivers another's work. Any tab may deliver
// any item, and again after a timeout: the server saves each uid once.
//
// A key is "rncrf:outbox:1:OWNER:CHANNEL:UID". The first release had several channels, so all are read.

const FORMAT = "rncrf:outbox:1";
const RESEND_MS = 2000;
const MOST_ITEMS_PER_MESSAGE = 50;

function randomId() {
  // crypto.randomUUID is missing on plain HTTP beyond localhost.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Outbox {
  /** `send` posts a message; `onChange` is called when the list of items may have changed. */
  constructor({ owner }, send, onChange) {
    this.owner = owner;
    this.prefix = `${FORMAT}:${owner}:`;
    this.send = send;
    this.onChange = onChange;
    this.own = new Map();
    this.awaited = new Set();
    this.sentAt = -Infinity;
    this.lastTime = 0;
    this.durable = true;
    this.delay = null;
    this.remark = null;
  }

  /** Every item not yet committed, oldest first. */
  get items() {
    const items = new Map();
    this.withStorage((storage) => {
      for (const key of this.keysIn(storage)) {
        const item = JSON.parse(storage.getItem(key));
        if (item) items.set(item.uid, item);
      }
    });
    for (const [uid, item] of this.own) items.set(uid, item);
    return [...items.values()].sort((first, second) => first.time - second.time);
  }

  keysIn(storage) {
    return Object.keys(storage).filter((key) => key.startsWith(this.prefix));
  }

  keyOf(storage, uid) {
    return (
      this.keysIn(storage).find((key) => key.endsWith(`:${uid}`)) ?? `${this.prefix}labels:${uid}`
    );
  }

  get waiting() {
    return this.items.filter((item) => !item.refusal);
  }

  /** Return the item that another tab has just added, if that is what the event says. */
  addedElsewhere({ key, newValue }) {
    if (!key?.startsWith(this.prefix)) return null;
    const uid = key.split(":").at(-1);
    if (newValue === null && this.own.get(uid)?.refusal) this.own.delete(uid);
    return JSON.parse(newValue);
  }

  add(content) {
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    if (this.remark?.key === content.key) this.remark = null;
    // Trying a refused item again later would undo the newer one.
    for (const old of this.items) {
      const replaced = old.key === content.key && old.kind === content.kind;
      if (old.refusal && replaced) this.forget(old.uid);
    }
    const uid = randomId();
    this.store({ ...content, uid, time: this.lastTime });
    // Streamlit redraws when it sends, so let the next sentence be painted first.
    requestAnimationFrame(() => setTimeout(() => this.flush()));
    return uid;
  }

  retry(item) {
    this.store({ ...item, refusal: null });
    this.flush();
    this.onChange();
  }

  discard(item) {
    this.forget(item.uid);
    this.onChange();
  }

  dismissRemark() {
    this.remark = null;
    this.onChange();
  }

  /** Send what is waiting, unless a message is on its way. `anyway` also asks for fresh data. */
  flush(anyway = false) {
    const wary = this.awaited.size > 0 || this.delay;
    if (wary && performance.now() - this.sentAt < RESEND_MS) return;
    const items = this.waiting.slice(0, MOST_ITEMS_PER_MESSAGE);
    if (!items.length && !anyway) return;
    const nonce = randomId();
    this.awaited.add(nonce);
    this.sentAt = performance.now();
    this.send({ nonce, owner: this.owner, items });
  }

  /** Act on the server's answer, and return whether it was a new one. */
  settle(receipt) {
    if (!this.awaited.has(receipt?.nonce)) return false;
    // Answers come in order, so no earlier message will get one now.
    for (const nonce of this.awaited) {
      this.awaited.delete(nonce);
      if (nonce === receipt.nonce) break;
    }
    for (const item of this.items) {
      const refusal = receipt.refused[item.uid];
      const remark = receipt.remarks[item.uid];
      if (receipt.saved.includes(item.uid)) this.forget(item.uid);
      else if (refusal) this.store({ ...item, refusal });
      if (remark) this.remark = { key: item.key, text: item.text, remark };
    }
    this.delay = receipt.delay;
    if (!this.delay) this.flush();
    return true;
  }

  store(item) {
    this.own.set(item.uid, item);
    this.withStorage((storage) =>
      storage.setItem(this.keyOf(storage, item.uid), JSON.stringify(item)),
    );
  }

  forget(uid) {
    this.own.delete(uid);
    this.withStorage((storage) => storage.removeItem(this.keyOf(storage, uid)));
  }

  /** Where storage is full or forbidden, items live in this tab only, and the screen says so. */
  withStorage(action) {
    try {
      action(localStorage);
    } catch {
      this.durable = false;
    }
  }
}
