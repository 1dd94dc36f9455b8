// Shows a code until an operator gives this device a screen. A device that has one goes straight to it.
const CHECK_MS = 2000;
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function waitForScreen() {
  const { code, address, seconds } = await (await fetch("code", { method: "POST" })).json();
  document.getElementById("code").textContent = code;
  const expires = Date.now() + seconds * 1000;
  while (Date.now() < expires) {
    await pause(CHECK_MS);
    const answer = await fetch(address, { method: "HEAD" }).catch(() => null);
    if (answer?.ok) return address;
  }
  return null;
}

let address = localStorage.getItem("player-address");
while (!address) address = await waitForScreen().catch(() => pause(5 * CHECK_MS));
localStorage.setItem("player-address", address);
location.replace(address);
