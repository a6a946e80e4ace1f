// Delivers unsent work from whichever screen is open. It shows nothing unless they are stuck.

import { el, setChildren } from "./dom.js";
import { isOverdue, refusals, remarkNotice, saveStatus } from "./notices.js";
import { Outbox } from "../state/outbox.js";

export class Resender {
  /** `isNeeded` is false while a labeller on the same page delivers the same items. */
  constructor(data, send, isNeeded) {
    this.isNeeded = isNeeded;
    this.element = el("div", { class: "labeller", "data-mode": "resender" });
    const post = (message) => send({ ...message, held: [] });
    this.outbox = new Outbox(data, post, () => this.paint());
  }

  update(data) {
    this.outbox.settle(data.receipt);
    this.paint();
  }

  beat() {
    if (this.isNeeded()) this.outbox.flush();
    this.paint();
  }

  storageChanged(event) {
    this.outbox.addedElsewhere(event);
  }

  paint() {
    const stuck = this.isNeeded() ? this.outbox.items.filter(isOverdue) : [];
    const shown = JSON.stringify([this.outbox.delay, this.outbox.remark, stuck]);
    if (shown === this.shown) return;
    this.shown = shown;
    const { outbox } = this;
    setChildren(
      this.element,
      stuck.length > 0 && [saveStatus(outbox), refusals(outbox)],
      remarkNotice(outbox),
    );
  }
}
