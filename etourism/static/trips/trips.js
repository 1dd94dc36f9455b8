// Everything here works without this file; it only saves page loads.

async function toggleWish(event) {
  const button = event.submitter;
  if (!button?.classList.contains("wish")) return;
  event.preventDefault();
  const body = new FormData(event.target, button);
  const response = await fetch(button.formAction, { method: "POST", body, headers: { Accept: "application/json" } });
  if (!response.ok) {
    // Sent the plain way, the server's own page says what went wrong.
    event.target.removeEventListener("submit", toggleWish);
    return event.target.requestSubmit(button);
  }
  const { wished } = await response.json();
  for (const twin of document.querySelectorAll(".wish")) {
    if (twin.formAction === button.formAction) twin.value = twin.ariaPressed = wished;
  }
}

function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (event.key === "Escape") menu.querySelector("summary").focus();
    if (event.key === "Escape" || (event.type === "click" && !menu.contains(event.target))) menu.open = false;
  }
}

let latestTotal = 0;

async function showTotal(event) {
  if (!event.target.matches("[name=departure], [type=number]")) return;
  const form = event.currentTarget;
  const choices = [...form.querySelectorAll("[name=departure]:checked, [type=number]")];
  const turn = ++latestTotal;
  const response = await fetch(`${form.dataset.total}?${new URLSearchParams(choices.map((each) => [each.name, each.value]))}`);
  const summary = await response.text();
  if (response.ok && turn === latestTotal) document.getElementById("summary").innerHTML = summary;
}

document.querySelector("form[data-total]")?.addEventListener("input", showTotal);
document.getElementById("trip-actions")?.addEventListener("submit", toggleWish);
document.addEventListener("click", closeMenus);
document.addEventListener("keydown", closeMenus);
