// What the labeller must know of Streamlit's own page: its connection, and who has the keyboard.

const OUTAGE_TITLE = "Connection error";

export function isOffline() {
  const state = document.querySelector(".stApp")?.dataset.testConnectionState;
  return Boolean(state) && state !== "CONNECTED";
}

export function onReconnect(action, signal) {
  const states = new MutationObserver(() => isOffline() || action());
  states.observe(document.body, { subtree: true, attributeFilter: ["data-test-connection-state"] });
  signal.addEventListener("abort", () => states.disconnect());
}

export function isOutageDialog(element) {
  return isOffline() && Boolean(element?.textContent.startsWith(OUTAGE_TITLE));
}

export function keepKeyboard(desk, signal) {
  // Labelling goes on in an outage, and the corner says so. Once closed, the dialog stays away.
  const closeOutageDialog = () => {
    const dialog = [...document.querySelectorAll("[role=dialog]")].find(isOutageDialog);
    dialog?.querySelector("button[aria-label=Close]")?.click();
  };
  const dialogs = new MutationObserver(closeOutageDialog);
  dialogs.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => dialogs.disconnect());

  // A clicked link or button keeps the focus, and Enter would press it again.
  const takeFocusBack = (event) => {
    const control = event.target.closest?.("a, button");
    const opensMore = control?.closest("[aria-haspopup], [aria-expanded], [role=dialog]");
    const isPointed = event.detail > 0;
    if (control && !opensMore && (isPointed || control.matches("a"))) desk.focus();
  };
  window.addEventListener("click", takeFocusBack, { capture: true, signal });
}
