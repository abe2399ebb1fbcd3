const POLL_MS = 1000;

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.getAttribute("data-copy") ?? "");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

async function hasConnected() {
  try {
    return (await (await fetch("/extension/state")).json()).connected;
  } catch {
    return false; // The server is restarting.
  }
}

while (!(await hasConnected())) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
document.getElementById("waiting")?.remove();
document.getElementById("connected")?.removeAttribute("hidden");

export {};
