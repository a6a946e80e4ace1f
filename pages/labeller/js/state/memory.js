// Keeps the sentence in progress and the Back list through a reload, a restart of the server, or a
// visit to another screen. sessionStorage gives each tab its own.

const MEMORY_FORMAT = "rncrf:desk:2";

export class Memory {
  constructor({ owner, mode, project, place }) {
    this.key = [MEMORY_FORMAT, owner, mode, project, place].join(":");
  }

  read() {
    try {
      return JSON.parse(sessionStorage.getItem(this.key));
    } catch {
      return null;
    }
  }

  /** Return whether it was kept. Storage may be full or forbidden. */
  write(content) {
    try {
      sessionStorage.removeItem(this.key);
      if (content) sessionStorage.setItem(this.key, JSON.stringify(content));
      return true;
    } catch {
      return false;
    }
  }
}
