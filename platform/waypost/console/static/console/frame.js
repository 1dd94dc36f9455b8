// The theme's markup assumes a mouse and eyes. This gives it what keyboards and screen readers need.

document.getElementById("main").setAttribute("role", "main");
document.getElementById("nav-sidebar-inner")?.setAttribute("aria-label", "Menu");

// A long menu, or a row of tabs on a phone, scrolls. The current one must not be out of sight.
for (const current of document.querySelectorAll(":is(.menu, .entry-tabs) [aria-current]")) {
  const box = current.closest(".menu, .entry-tabs ul");
  const [inner, outer] = [current, box].map((each) => each.getBoundingClientRect());
  box.scrollBy(Math.max(0, inner.right + 40 - outer.right), Math.max(0, inner.bottom + 40 - outer.bottom));
}

// An icon is a word in a special font, which would be read aloud.
for (const icon of document.querySelectorAll("span.material-symbols-outlined")) {
  const control = icon.closest("a, button, label");
  const hasOtherName = !control || control.title || control.textContent.trim() !== icon.textContent.trim();
  if (hasOtherName) icon.setAttribute("aria-hidden", "true");
}

// Filters, the account's menu and row actions open on a click of something that Tab cannot reach.
for (const control of document.querySelectorAll(":is(a:not([href]), div, span)[x-on\\:click]")) {
  if (!control.textContent.trim() || control.querySelector("a, button, input")) continue;
  control.tabIndex = 0;
  control.setAttribute("role", "button");
  control.removeAttribute("aria-hidden");
  if (control.textContent.trim().startsWith("more_")) control.setAttribute("aria-label", "More actions");
  control.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    control.click();
  });
}

// Select2 stands in for a <select> earlier in jQuery's queue, and leaves its label behind.
window.django?.jQuery?.(() => {
  for (const select of document.querySelectorAll("select.select2-hidden-accessible")) {
    const name = select.labels[0]?.textContent.trim() ?? select.name;
    for (const part of select.nextElementSibling.querySelectorAll("[role]")) part.setAttribute("aria-label", name);
  }
});
