// Follows the live choices and positions.
import { showChoice, showTraffic } from "./board.js";

const SECONDS_BETWEEN_LOOKS = 10;
const [status, countdown] = [document.getElementById("status"), document.getElementById("countdown")];
let secondsLeft = 0;

async function look() {
  const now = await fetch(status.dataset.feed).then((answer) => answer.json()).catch(() => null);
  status.textContent = now?.status ?? "The server is not answering, or you were signed out. What is shown may be out of date.";
  if (!now) return;
  secondsLeft = now.next_in;
  showTraffic(now.vehicles);
  for (const [screen, choice] of Object.entries(now.screens)) showChoice(Number(screen), choice);
}

function tick() {
  countdown.textContent = `Next switch in ${Math.floor(secondsLeft / 60)}:${String(secondsLeft % 60).padStart(2, "0")}`;
  if (secondsLeft === 1) setTimeout(look, 1000);
  secondsLeft = Math.max(secondsLeft - 1, 0);
}

setInterval(look, 1000 * SECONDS_BETWEEN_LOOKS);
await look();
tick();
setInterval(tick, 1000);
